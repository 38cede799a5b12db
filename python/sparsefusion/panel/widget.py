"""The panel's layout: the sources above, the events and the means to teach them below."""

import math
from collections.abc import Sequence

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QScrollArea, QSplitter, QVBoxLayout, QWidget

from .._native import SpectrumReading
from .event_list import EventList
from .source_row import FrequencyAxis, SourceRow
from .teacher import Teacher
from .verdict import Verdict

ROWS_IN_VIEW = 5
ROW_GAP = 3


class Panel(QSplitter):
    def __init__(self, sources: int) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.rows = [SourceRow(port) for port in range(sources)]
        self.events = EventList()
        self.teacher = Teacher(self.events)
        self._ceiling_db: int | None = None
        self._band: tuple[float, float] | None = None

        if self.rows:
            self._axis = FrequencyAxis()
            for row in self.rows:
                row.plot.setXLink(self._axis.plot)
            self.addWidget(_scrolling([*self.rows, self._axis]))
        self.addWidget(_column([self.events, self.teacher], 2 * ROW_GAP))
        self.events.setMinimumHeight(10 * self.fontMetrics().height())
        self.setMinimumWidth(96 * self.fontMetrics().horizontalAdvance("0"))
        self.setSizes([200 * min(sources, 4) + 100, 400][-self.count() :])
        self._set_ceiling(0)
        self.teacher.taught.connect(self._show_taught)

    def show_readings(
        self, readings: Sequence[SpectrumReading], center_frequency: float, seconds: float
    ) -> None:
        """`seconds` is the stream's time."""
        if not readings:
            return
        # One scale for all, so that sources compare. It only rises, so that bursts do not shake it.
        if levels := [reading.level for reading in readings if not reading.is_idle]:
            ceiling = 10 * math.ceil(max(levels) / 10)
            if self._ceiling_db is None or ceiling > self._ceiling_db:
                self._ceiling_db = ceiling
                self._set_ceiling(ceiling)
        lowest, highest = (center_frequency + float(readings[0].frequencies[end]) for end in (0, -1))
        if self._band != (lowest, highest):
            self._band = (lowest, highest)
            plots = [*(row.plot for row in self.rows), self._axis.plot]
            for plot in plots:
                plot.setLimits(xMin=lowest, xMax=highest)
            for plot in plots:
                plot.setXRange(lowest, highest, padding=0)
        for row, reading in zip(self.rows, readings, strict=True):
            row.show_reading(reading, center_frequency, seconds)

    def show_verdicts(self, verdicts: Sequence[Verdict]) -> None:
        self.events.add(verdicts)
        latest = {verdict.source: verdict for verdict in verdicts}
        for port, row in enumerate(self.rows):
            if port in latest:
                row.show_verdict(latest[port])

    def _show_taught(self, verdict: Verdict) -> None:
        for row in self.rows:
            if row.latest is verdict:
                row.show_verdict(verdict)

    def _set_ceiling(self, ceiling_db: int) -> None:
        for row in self.rows:
            row.set_ceiling(ceiling_db)


def _column(widgets: Sequence[QWidget], spacing: int) -> QWidget:
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget)
    return column


def _scrolling(rows: Sequence[QWidget]) -> QScrollArea:
    """Many sources must not push the events off the screen."""
    area = QScrollArea()
    area.setFrameShape(QScrollArea.NoFrame)
    area.setWidgetResizable(True)
    area.setWidget(_column(rows, ROW_GAP))
    area.setMinimumHeight(sum(row.minimumSizeHint().height() + ROW_GAP for row in rows[: ROWS_IN_VIEW + 1]))
    return area
