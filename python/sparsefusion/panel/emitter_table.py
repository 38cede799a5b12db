"""A row per emitter, in the order of their frequencies."""

from collections.abc import Sequence

from PyQt5.QtCore import QSignalBlocker, Qt, pyqtSignal
from PyQt5.QtGui import QColor
from PyQt5.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from ..overview.roster import Emitter, azimuth_text, frequency_text
from .labels import use_small_print

Align = Qt.AlignmentFlag

COLUMNS = {"Name": 13, "Frequency": 13, "Bearing": 8, "Level": 8, "Last heard": 11, "Count": 7}  # characters
BEARING = list(COLUMNS).index("Bearing")
NOW_SECONDS = 1.5  # a station's pieces come once a second


class EmitterTable(QTreeWidget):
    """A row stays where it is put, so that a hopper's does not jump away from the pointer."""

    picked = pyqtSignal(object)  # an Emitter, or None

    def __init__(self) -> None:
        super().__init__()
        self.rows: dict[Emitter, QTreeWidgetItem] = {}
        use_small_print(self, 9)
        self.header().setFont(self.font())
        self.setHeaderLabels(list(COLUMNS))
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setColumnHidden(BEARING, True)
        letter = self.fontMetrics().horizontalAdvance("0")
        self.setMinimumWidth((sum(COLUMNS.values()) + 1) * letter)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.Stretch)
        for column, width in enumerate(COLUMNS.values()):
            self.header().resizeSection(column, width * letter)
        _align(self.headerItem())
        self.itemSelectionChanged.connect(self._announce)

    def show_emitters(self, emitters: Sequence[Emitter], picked: Emitter | None, seconds: float) -> None:
        with QSignalBlocker(self):
            for gone in self.rows.keys() - set(emitters):
                self.takeTopLevelItem(self.indexOfTopLevelItem(self.rows.pop(gone)))
            for place, emitter in enumerate(emitters):
                row = self.rows.get(emitter) or self._add(emitter, place)
                for column, text in enumerate(_cells(emitter, seconds)):
                    row.setText(column, text)
                if emitter.latest["azimuth"] is not None:
                    self.setColumnHidden(BEARING, False)
            if picked is None:
                self.clearSelection()
            elif not self.rows[picked].isSelected():
                self.setCurrentItem(self.rows[picked])

    def _add(self, emitter: Emitter, place: int) -> QTreeWidgetItem:
        row = self.rows[emitter] = QTreeWidgetItem()
        row.setForeground(0, QColor(emitter.colour))
        _align(row)
        self.insertTopLevelItem(place, row)
        return row

    def _announce(self) -> None:
        self.picked.emit(next((emitter for emitter, row in self.rows.items() if row.isSelected()), None))


def _align(row: QTreeWidgetItem) -> None:
    for column in range(1, len(COLUMNS)):
        row.setTextAlignment(column, int(Align.AlignRight) | int(Align.AlignVCenter))


def _cells(emitter: Emitter, seconds: float) -> tuple[str, ...]:
    event, age = emitter.latest, seconds - emitter.last_heard
    ago = "now" if age < NOW_SECONDS else f"{age:.0f} s ago" if age < 100 else f"{age / 60:.0f} min ago"
    return (
        emitter.name,
        frequency_text(event),
        azimuth_text(event),
        f"{event['level']:.0f} dB",
        ago,
        str(emitter.count),
    )
