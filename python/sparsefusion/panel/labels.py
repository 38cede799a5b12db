"""Labels for text that users wrote."""

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QLabel, QSizePolicy


def plain_label(text: str = "") -> QLabel:
    """Never reads its text as markup, and never widens the window to fit it."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
    return label
