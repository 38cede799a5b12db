"""The Qt panels: a whole band for the scanner, and a row per source for the separator."""

# pyqtgraph draws with whichever Qt is loaded already, and GNU Radio's is this one.
import PyQt5.QtWidgets  # noqa: F401

from .scanner_block import scanner_panel
from .source_block import source_panel

__all__ = ["scanner_panel", "source_panel"]
