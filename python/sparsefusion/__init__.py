"""Finds the signals in a band, separates those that meet, and places and names each."""

from typing import TYPE_CHECKING

from ._native import *  # noqa: F403
from ._native import __version__ as __version__

if TYPE_CHECKING:
    from .panel import scanner_panel as scanner_panel
    from .panel import source_panel as source_panel
else:

    def __getattr__(name: str) -> type:
        """Only those who use a panel need Qt."""
        if name not in ("scanner_panel", "source_panel"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import panel

        return getattr(panel, name)
