"""The Qt panel: each source's spectrum, level and label, and the recent events."""

# pyqtgraph draws with whichever Qt is loaded already, and GNU Radio's is this one.
import PyQt5.QtWidgets  # noqa: F401

from .block import source_panel

__all__ = ["source_panel"]
