"""The Scanner Panel's layout: three views of the same emitters, and the controls under them."""

from collections.abc import Sequence

import numpy as np
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QSplitter, QVBoxLayout, QWidget

from ..overview.look import BACKGROUND, BRIGHT, DIM, RULE, SURFACE
from ..overview.roster import Emitter, Event, Roster
from .compass import Compass
from .emitter_controls import EmitterControls
from .emitter_table import EmitterTable
from .waterfall import Waterfall

MOST_EMITTERS = 300
LISTING_SECONDS = 0.5  # between two drawings of the table and the compass, which need no smooth motion
STYLE = f"""
QWidget {{ background: {BACKGROUND}; color: {BRIGHT} }}
QWidget:disabled, QLabel {{ color: {DIM} }}
QSplitter::handle {{ image: none }}
QTreeWidget {{ border: none; outline: none }}
QTreeWidget::item:selected {{ background: {RULE} }}
QHeaderView::section {{ background: {BACKGROUND}; color: {DIM}; border: none; padding: 2px 4px }}
QLineEdit, QPushButton {{ background: {SURFACE}; border: 1px solid {RULE}; border-radius: 4px }}
QLineEdit, QPushButton {{ padding: 4px 10px }}
QPushButton:enabled {{ background: {RULE} }}
QLineEdit:focus, QPushButton:focus, QPushButton:hover {{ border-color: {DIM} }}
QScrollBar {{ width: 8px }}
QScrollBar::handle {{ background: {RULE}; border-radius: 4px; min-height: 20px }}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0 }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none }}
"""


class BandPanel(QWidget):
    def __init__(self, history: float) -> None:
        super().__init__()
        self.roster = Roster(MOST_EMITTERS)
        self.picked: Emitter | None = None
        self.waterfall = Waterfall(history)
        self.compass = Compass()
        self.table = EmitterTable()
        self.controls = EmitterControls(self.roster)
        self._seconds = 0.0
        self._listed_at = -LISTING_SECONDS

        side = QSplitter(Qt.Orientation.Vertical)
        side.addWidget(self.compass)
        side.addWidget(self.table)
        side.setSizes([1000, 1000])
        views = QSplitter()
        views.addWidget(self.waterfall)
        views.addWidget(side)
        views.setStretchFactor(0, 1)
        layout = QVBoxLayout(self)
        layout.addWidget(views, 1)
        layout.addWidget(self.controls)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setStyleSheet(STYLE)
        self.compass.hide()  # until there is a bearing

        for view in self.waterfall, self.compass, self.table:
            view.picked.connect(self.pick)
        for view in self.waterfall, self.compass:
            view.picked.connect(lambda: self.controls.name.setFocus())
        self.table.clicked.connect(lambda: self.controls.name.setFocus())
        self.controls.renamed.connect(self.roster.forget_votes)
        self.controls.renamed.connect(self._list)

    def advance(self, seconds: float, rows: np.ndarray, events: Sequence[Event]) -> None:
        """`seconds` is the stream's time, and `rows` are the waterfall's new ones."""
        has_stalled, self._seconds = seconds == self._seconds, seconds
        for event in events:
            emitter = self.roster.add(event)
            self.waterfall.mark(emitter, event)
            self.controls.note(emitter)
        self.waterfall.advance(seconds, rows)
        if seconds >= self._listed_at + LISTING_SECONDS or (
            has_stalled and (events or seconds > self._listed_at)
        ):
            self._list()

    def pick(self, emitter: Emitter | None) -> None:
        self.picked = emitter
        self.controls.show_pick(emitter)
        self._list()

    def _list(self) -> None:
        self._listed_at, emitters = self._seconds, self.roster.by_frequency()
        if self.picked and self.picked not in emitters:  # a name that is being typed must go to no other
            self.pick(None)
            return
        self.waterfall.show_pick(self.picked)
        self.compass.show_emitters(emitters, self.picked)
        self.table.show_emitters(emitters, self.picked, self._seconds)
        self.controls.show_details()
