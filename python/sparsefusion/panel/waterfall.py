"""The band over the last seconds, newest at the top, with each transmission boxed and named."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np
from PyQt5.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt5.QtWidgets import QWidget

from ..overview import look
from ..overview.look import Rectangle
from ..overview.roster import Emitter, Event
from .labels import use_small_print

BINS, ROWS = 1024, 240
MOST_MARKS, MOST_TAGS = 500, 70
LEAST_BOX = 7.0  # pixels
FLOOR_STEP = 0.2  # of the way to a new estimate, so that the shades do not flicker
TAG_SPACING = 0.3  # an emitter's tags are at least this share of the height apart
STATION_TAG = 0.45  # a station's tag rests this far down, so that it can be read
UNPICKED_OPACITY = 0.45
PIXELS = look.SHADES.astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32) | np.uint32(0xFF << 24)


@dataclass
class Mark:
    """A transmission. The pieces of a long one make one mark."""

    emitter: Emitter
    start: float
    end: float
    offset: float
    bandwidth: float
    has_tag: bool


class Waterfall(QWidget):
    picked = pyqtSignal(object)  # an Emitter, or None

    def __init__(self, history: float) -> None:
        super().__init__()
        self.marks: deque[Mark] = deque(maxlen=MOST_MARKS)
        self.tags: list[tuple[Mark, Rectangle]] = []  # as last drawn
        self._history = history
        self._seconds = 0.0
        self._centre, self._rate = 0.0, 1.0
        self._floor: float | None = None
        self._pixels = np.full((ROWS, BINS), PIXELS[0])
        self._pick: Emitter | None = None
        self._latest: dict[Emitter, Mark] = {}
        self._tagged: dict[Emitter, float] = {}  # the start of its latest mark with a tag
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        use_small_print(self, 8)
        self.setMinimumSize(88 * self.fontMetrics().horizontalAdvance("0"), 38 * self.fontMetrics().height())

    def tune(self, centre: float, rate: float) -> None:
        self._centre, self._rate = centre, rate

    def mark(self, emitter: Emitter, event: Event) -> None:
        start, end, last = event["start"], event["start"] + event["duration"], self._latest.get(emitter)
        is_joined = last and abs(start - last.end) < 1e-3 * event["duration"]
        if last and is_joined and abs(event["offset"] - last.offset) < last.bandwidth / 2:
            last.end, last.offset, last.bandwidth = end, event["offset"], event["bandwidth"]
            return
        has_tag = start > self._tagged.get(emitter, -math.inf) + TAG_SPACING * self._history
        if has_tag:
            self._tagged[emitter] = start
        self._latest[emitter] = Mark(emitter, start, end, event["offset"], event["bandwidth"], has_tag)
        self.marks.append(self._latest[emitter])

    def advance(self, seconds: float, rows: np.ndarray) -> None:
        self._seconds, rows = seconds, rows[::-1][:ROWS]
        if len(rows):
            floor = look.noise_floor(rows[0])
            self._floor = floor if self._floor is None else self._floor + FLOOR_STEP * (floor - self._floor)
            self._pixels[len(rows) :] = self._pixels[: ROWS - len(rows)]
            self._pixels[: len(rows)] = PIXELS[look.shade_numbers(rows, self._floor)]
        self.marks = deque((mark for mark in self.marks if mark.end > seconds - self._history), MOST_MARKS)
        self._latest = {mark.emitter: mark for mark in self.marks}
        self._tagged = {mark.emitter: mark.start for mark in self.marks if mark.has_tag}
        self.update()

    def show_pick(self, emitter: Emitter | None) -> None:
        self._pick = emitter
        self.update()

    def box(self, mark: Mark) -> Rectangle:
        """In the widget's pixels."""
        plot = self._plot()
        width = max(mark.bandwidth / self._rate * plot.width, LEAST_BOX)
        left = plot.left + (0.5 + mark.offset / self._rate) * plot.width - width / 2
        top, bottom = ((self._seconds - at) / self._history * plot.height for at in (mark.end, mark.start))
        return Rectangle(left, plot.top + top - 1, width, min(bottom, plot.height + 2) - top + 2)

    def mousePressEvent(self, click: QMouseEvent) -> None:
        """Tags lie over boxes, and small boxes over large. Another click picks what lies beneath."""
        near = Rectangle(click.x() - 2, click.y() - 2, 4, 4)
        boxes = sorted(
            ((mark, self.box(mark)) for mark in self.marks), key=lambda b: b[1].width * b[1].height
        )
        hits = [m.emitter for m, place in self.tags if near.meets_any([place])][:1]
        hits = hits or list(dict.fromkeys(mark.emitter for mark, place in boxes if near.meets_any([place])))
        after = hits.index(self._pick) + 1 if self._pick in hits else 0
        self.picked.emit(hits[after % len(hits)] if hits else None)

    def paintEvent(self, _: QPaintEvent) -> None:
        plot, painter = self._plot(), QPainter(self)
        painter.fillRect(self.rect(), QColor(look.BACKGROUND))
        self._draw_axes(painter, plot)
        painter.setClipRect(QRectF(*plot))
        painter.drawImage(QRectF(*plot), QImage(self._pixels.tobytes(), BINS, ROWS, QImage.Format_RGB32))
        boxes = [(mark, self.box(mark)) for mark in self.marks]
        for mark, box in boxes:
            painter.setOpacity(1 if self._stands_out(mark) else UNPICKED_OPACITY)
            painter.setPen(QPen(QColor(mark.emitter.colour), 2 if mark.emitter is self._pick else 1))
            painter.drawRect(QRectF(*box).toRect())
        self._draw_tags(painter, plot, boxes)
        painter.end()

    def _plot(self) -> Rectangle:
        line = self.fontMetrics().height()
        return Rectangle(2.6 * line, 1.3 * line, self.width() - 3 * line, self.height() - 1.8 * line)

    def _stands_out(self, mark: Mark) -> bool:
        return self._pick in (None, mark.emitter)

    def _draw_axes(self, painter: QPainter, plot: Rectangle) -> None:
        metrics = self.fontMetrics()
        painter.setPen(QColor(look.DIM))
        for share, text in look.frequency_ticks(self._centre, self._rate, 8):
            width = metrics.horizontalAdvance(text)
            left = min(plot.left + share * plot.width - width / 2, self.width() - width)
            painter.drawText(QPointF(left, metrics.ascent()), text)
        for age in look.round_values(0, self._history, 6):
            text = f"{age:g} s" if age else "now"
            baseline = plot.top + age / self._history * plot.height + metrics.ascent() / 3
            painter.drawText(QPointF(plot.left - 6 - metrics.horizontalAdvance(text), baseline), text)

    def _draw_tags(self, painter: QPainter, plot: Rectangle, boxes: list[tuple[Mark, Rectangle]]) -> None:
        """The oldest find room first, so that a new one displaces none."""
        metrics, rest = self.fontMetrics(), plot.top + STATION_TAG * plot.height
        names = {mark.emitter: "" for mark, _ in boxes if mark.has_tag}
        names = {emitter: look.short(emitter.name) for emitter in list(names)[-MOST_TAGS:]}
        wanted = []
        for mark, box in boxes:
            if mark.has_tag and mark.emitter in names:
                is_station = box.top < rest and mark.start < self._seconds - self._history
                place = box._replace(top=rest) if is_station else box
                wanted.append((mark, place, metrics.horizontalAdvance(names[mark.emitter]) + 8))
        self.tags = list(look.place_tags(wanted[:MOST_TAGS], metrics.height(), plot))
        painter.setOpacity(1)
        for mark, tag in self.tags:
            colour = mark.emitter.colour
            paper, ink = (colour, look.BACKGROUND) if self._stands_out(mark) else (look.SURFACE, colour)
            painter.fillRect(QRectF(*tag), QColor(paper))
            painter.setPen(QColor(ink))
            painter.drawText(QPointF(tag.left + 4, tag.top + metrics.ascent()), names[mark.emitter])
