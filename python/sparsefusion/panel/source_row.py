"""One source's spectrum, level and latest label."""

from collections import deque

import pyqtgraph
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QColor, QPalette
from PyQt5.QtWidgets import QApplication, QHBoxLayout, QProgressBar, QVBoxLayout, QWidget

from .._native import SpectrumReading
from .labels import plain_label
from .verdict import Verdict

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
SPAN_DB = 80
ACTIVE_DB = 6  # a port that is this far above its recent quiet carries a transmission
QUIET_READINGS = 100  # that is the least level among so many readings
FAINTEST_DB = 20  # under the last event, a separator's port carries only noise until it goes idle
VERDICT_WAIT_S = 0.5  # a transmission's name comes within this time of its end
LABEL_STYLE = "font-size: 13pt; font-weight: bold"
STRANGER_STYLE = "font-size: 13pt; font-style: italic"


class SourceRow(QWidget):
    def __init__(self, port: int) -> None:
        super().__init__()
        colour = QColor(COLOURS[port % len(COLOURS)])
        self.latest: Verdict | None = None
        self._levels: deque[float] = deque(maxlen=QUIET_READINGS)
        self._seconds = 0.0  # of the stream, at the last reading
        self._unnamed_until = 0.0
        self.label = plain_label()
        self.score = plain_label("no events yet")
        self.level = QProgressBar()
        self.level.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.level.setFixedHeight(self.fontMetrics().height() + 2)
        self.level.setStyleSheet(
            "QProgressBar { border: 1px solid palette(mid); background: palette(base) }"
            f"QProgressBar::chunk {{ background: {_faded(colour, 110).name(QColor.HexArgb)} }}"
        )
        self.plot = _blank_plot()
        self.plot.setMinimumHeight(4 * self.fontMetrics().height())
        self.plot.getAxis("left").setTickSpacing(levels=[(20, 0)])
        self.plot.hideAxis("bottom")
        self._peaks = self.plot.plot(pen=_faded(colour, 130))
        self.spectrum = self.plot.plot(pen=colour)

        _lay_out(self, self._make_card(port), self.plot)

    def _make_card(self, port: int) -> QWidget:
        heading = QHBoxLayout()
        heading.addWidget(plain_label(f"Source {port}"), 2)
        heading.addWidget(self.score, 3)
        self.score.setAlignment(Qt.AlignmentFlag.AlignRight)
        card = QWidget()
        layout = QVBoxLayout(card)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(heading)
        layout.addWidget(self.label)
        layout.addWidget(self.level)
        layout.addStretch()
        return card

    def set_ceiling(self, ceiling_db: int) -> None:
        self.plot.setYRange(ceiling_db - SPAN_DB, ceiling_db, padding=0)
        self.level.setRange(ceiling_db - SPAN_DB, ceiling_db)

    def show_reading(self, reading: SpectrumReading, center_frequency: float, seconds: float) -> None:
        frequencies = reading.frequencies.astype(float) + center_frequency
        self.spectrum.setData(frequencies, reading.spectrum)
        self._peaks.setData(frequencies, reading.peaks)
        self.level.setValue(max(self.level.minimum(), round(reading.level)))
        self.level.setFormat("idle" if reading.is_idle else f"{reading.level:.0f} dB")
        if seconds > self._seconds:
            self._follow_activity(reading.level, seconds)

    def _follow_activity(self, level: float, seconds: float) -> None:
        """What is sent after the latest event has ended may be another device, whose name is yet to come."""
        began, self._seconds, verdict = self._seconds, seconds, self.latest
        self._levels.append(level)
        if verdict is None or verdict.start is None or verdict.duration is None or verdict.continuous:
            return
        least = max(min(self._levels) + ACTIVE_DB, (verdict.level or 0) - FAINTEST_DB)
        if began > verdict.start + verdict.duration and level > least:
            self._unnamed_until = seconds + VERDICT_WAIT_S
            self._write("…", STRANGER_STYLE, "listening")
        elif 0 < self._unnamed_until < seconds:
            self.show_verdict(verdict)

    def show_verdict(self, verdict: Verdict) -> None:
        self.latest, self._unnamed_until = verdict, 0.0
        score = "taught" if verdict.is_taught else f"score {verdict.score:.2f}"
        self._write(verdict.name, STRANGER_STYLE if verdict.label is None else LABEL_STYLE, score)

    def _write(self, name: str, style: str, remark: str) -> None:
        self.label.setText(name)
        self.label.setStyleSheet(style)
        self.score.setText(remark)


class FrequencyAxis(QWidget):
    """Goes under the rows, whose plots follow its own."""

    def __init__(self) -> None:
        super().__init__()
        self.plot = _blank_plot()
        self.plot.setFixedHeight(3 * self.fontMetrics().height())
        self.plot.setLabel("bottom", "Frequency", units="Hz")
        self.plot.getAxis("left").setTicks([])
        _lay_out(self, QWidget(), self.plot)


def _blank_plot() -> pyqtgraph.PlotWidget:
    plot = pyqtgraph.PlotWidget(enableMenu=False)
    plot.setBackground(QApplication.palette().color(QPalette.Base))
    plot.setMouseEnabled(x=True, y=False)
    plot.hideButtons()
    plot.disableAutoRange()
    for side in "left", "bottom":
        plot.getAxis(side).setPen(QApplication.palette().color(QPalette.Mid))
        plot.getAxis(side).setTextPen(QApplication.palette().color(QPalette.Text))
    plot.getAxis("left").setWidth(5 * plot.fontMetrics().horizontalAdvance("0"))
    return plot


def _lay_out(row: QWidget, card: QWidget, plot: QWidget) -> None:
    card.setFixedWidth(24 * row.fontMetrics().horizontalAdvance("0"))
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(card)
    layout.addWidget(plot, 1)


def _faded(colour: QColor, opacity: int) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), opacity)
