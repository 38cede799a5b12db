"""The table of recent events, newest first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PyQt5.QtCore import QAbstractTableModel, QModelIndex, Qt, pyqtSignal
from PyQt5.QtGui import QColor, QFont
from PyQt5.QtWidgets import QHeaderView, QTableView
from pyqtgraph import siFormat

from .verdict import Verdict

Align, Role = Qt.AlignmentFlag, Qt.ItemDataRole

MOST_EVENTS = 500  # a classifier remembers more, so each one listed can still be taught
STRANGER_COLOUR = QColor(255, 170, 0, 50)


@dataclass(frozen=True)
class Column:
    title: str
    field: str
    text: Callable[[Any], str]
    width: int  # in characters


def _frequency_text(hertz: float) -> str:
    return f"{hertz / 1e6:.3f} MHz" if abs(hertz) >= 1e6 else f"{hertz / 1e3:+.1f} kHz"


COLUMNS = (
    Column("Event", "id", str, 7),
    Column("Start", "start", "{:.2f} s".format, 10),
    Column("Source", "source", str, 8),
    Column("Label", "name", str, 0),
    Column("Score", "score", "{:.2f}".format, 8),
    Column("Frequency", "frequency", _frequency_text, 13),
    Column("Bandwidth", "bandwidth", lambda hertz: siFormat(hertz, suffix="Hz"), 11),
    Column("Duration", "duration", lambda seconds: siFormat(seconds, suffix="s"), 10),
    Column("Level", "level", "{:.0f} dB".format, 8),
)


def _alignment(column: Column) -> int:
    across = {"name": Align.AlignLeft, "id": Align.AlignHCenter, "source": Align.AlignHCenter}
    return int(Align.AlignVCenter) | int(across.get(column.field, Align.AlignRight))


class EventTable(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.verdicts: list[Verdict] = []

    def add(self, verdicts: Sequence[Verdict]) -> None:
        """`verdicts` come oldest first."""
        self.beginInsertRows(QModelIndex(), 0, len(verdicts) - 1)
        self.verdicts[:0] = reversed(verdicts)
        self.endInsertRows()
        if len(self.verdicts) > MOST_EVENTS:
            self.beginRemoveRows(QModelIndex(), MOST_EVENTS, len(self.verdicts) - 1)
            del self.verdicts[MOST_EVENTS:]
            self.endRemoveRows()

    def rowCount(self, _: QModelIndex | None = None) -> int:
        return len(self.verdicts)

    def columnCount(self, _: QModelIndex | None = None) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: int, role: int = Role.DisplayRole) -> object:
        if orientation != Qt.Orientation.Horizontal:
            return None
        column = COLUMNS[section]
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        return column.title if role == Role.DisplayRole else None

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> object:
        verdict, column = self.verdicts[index.row()], COLUMNS[index.column()]
        if role == Role.DisplayRole:
            if column.field == "score" and verdict.is_taught:
                return "taught"
            value = getattr(verdict, column.field)
            return "" if value is None else column.text(value)
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        if role == Role.BackgroundRole and verdict.label is None:
            return STRANGER_COLOUR
        if role == Role.FontRole and verdict.label is None and column.field == "name":
            font = QFont()
            font.setItalic(True)
            return font
        return None


class EventList(QTableView):
    """The picked event stays picked, and in view, as others arrive."""

    pick_changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._table = EventTable()
        self.setModel(self._table)
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setSelectionMode(QTableView.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollPerItem)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        for number, column in enumerate(COLUMNS):
            header.resizeSection(number, column.width * self.fontMetrics().horizontalAdvance("0"))
            header.setSectionResizeMode(number, QHeaderView.Fixed if column.width else QHeaderView.Stretch)
        self.selectionModel().selectionChanged.connect(self.pick_changed)

    @property
    def verdicts(self) -> Sequence[Verdict]:
        """Those listed, from the top."""
        return self._table.verdicts

    @property
    def picked(self) -> Verdict | None:
        rows = self.selectionModel().selectedRows()
        return self.verdicts[rows[0].row()] if rows else None

    def add(self, verdicts: Sequence[Verdict]) -> None:
        if not verdicts:
            return
        if not self.verdicts:
            for number, column in enumerate(COLUMNS):
                self.setColumnHidden(number, getattr(verdicts[0], column.field) is None)
        # Qt would move the pick to a neighbour, and the name being typed would go to another event.
        if self.picked and self.currentIndex().row() + len(verdicts) >= MOST_EVENTS:
            self.selectionModel().clear()
        scrolled = self.verticalScrollBar().value()
        self._table.add(verdicts)
        if self.picked:
            self.scrollTo(self.currentIndex())
        elif scrolled:
            self.verticalScrollBar().setValue(scrolled + len(verdicts))

    def show_newest(self) -> None:
        self.selectionModel().clear()
        self.scrollToTop()
        self.viewport().update()
