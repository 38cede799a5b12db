"""Widgets for text that users write."""

from collections.abc import Iterable

from PyQt5.QtCore import QStringListModel, Qt
from PyQt5.QtWidgets import QCompleter, QLabel, QLineEdit, QSizePolicy, QWidget

LONGEST_NAME = 200
SMALL_PRINT = 0.72  # of the desktop's font


def use_small_print(widget: QWidget, least_points: float) -> None:
    """For a view that shows many names at once."""
    font = widget.font()
    font.setPointSizeF(max(SMALL_PRINT * font.pointSizeF(), least_points))
    widget.setFont(font)


def plain_label(text: str = "") -> QLabel:
    """Never reads its text as markup, and never widens the window to fit it."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
    return label


class NameField(QLineEdit):
    def __init__(self) -> None:
        super().__init__()
        self._known = QStringListModel(self)
        self.setPlaceholderText("Name")
        self.setMaxLength(LONGEST_NAME)
        self.setCompleter(QCompleter(self._known, self))

    def suggest(self, labels: Iterable[str | None]) -> None:
        self._known.setStringList(sorted({label for label in labels if label}))
