"""Blind separation of signals that share a frequency, and naming them from a few examples."""

from typing import TYPE_CHECKING

from ._native import *  # noqa: F403
from ._native import __version__ as __version__

if TYPE_CHECKING:
    from .panel import source_panel as source_panel
else:

    def __getattr__(name: str) -> type:
        """Only those who use the panel need Qt."""
        if name != "source_panel":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .panel import source_panel

        return source_panel
