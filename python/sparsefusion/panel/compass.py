"""Every emitter's bearing, clockwise from the array's boresight at the top."""

import math
from collections.abc import Sequence

from PyQt5.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt5.QtWidgets import QWidget

from ..overview import look
from ..overview.roster import Emitter
from .labels import use_small_print

CLICK_DEGREES = 8  # a click picks the nearest bearing within this
UNPICKED_OPACITY = 0.6


class Compass(QWidget):
    picked = pyqtSignal(object)  # an Emitter, or None

    def __init__(self) -> None:
        super().__init__()
        self.azimuths: dict[Emitter, float] = {}  # the first have the first claim to room for a name
        self._pick: Emitter | None = None
        self._shown: object = None
        use_small_print(self, 8)
        self.setMinimumHeight(24 * self.fontMetrics().height())

    def show_emitters(self, emitters: Sequence[Emitter], picked: Emitter | None) -> None:
        ranked = sorted(emitters, key=lambda emitter: (emitter is not picked, emitter.number))
        self.azimuths = {e: round(e.latest["azimuth"]) for e in ranked if e.latest["azimuth"] is not None}
        self._pick = picked
        shown = picked, self.azimuths, [emitter.identity for emitter in self.azimuths]
        if self.azimuths and shown != self._shown:
            self._shown = shown
            self.show()
            self.update()

    def point(self, azimuth: float, beyond: float = 0) -> QPointF:
        """On the rim, or so many pixels beyond it."""
        angle, radius = math.radians(azimuth), self._radius() + beyond
        return QPointF(
            self.width() / 2 + radius * math.sin(angle), self.height() / 2 - radius * math.cos(angle)
        )

    def mousePressEvent(self, click: QMouseEvent) -> None:
        aim = math.degrees(math.atan2(click.x() - self.width() / 2, self.height() / 2 - click.y()))
        apart = {
            emitter: abs((azimuth - aim + 180) % 360 - 180) for emitter, azimuth in self.azimuths.items()
        }
        nearest = min(apart, key=apart.__getitem__, default=None)
        self.picked.emit(nearest if nearest and apart[nearest] < CLICK_DEGREES else None)

    def paintEvent(self, _: QPaintEvent) -> None:
        painter, radius, line = QPainter(self), self._radius(), self.fontMetrics().height()
        painter.setRenderHint(QPainter.Antialiasing)
        painter.setPen(QColor(look.RULE))
        painter.setBrush(QColor(look.SURFACE))
        painter.drawEllipse(QRectF(self.rect()).center(), radius, radius)
        painter.setPen(QColor(look.DIM))
        for degrees in range(0, 360, 30):
            place = QRectF(0, 0, 3 * line, line)
            place.moveCenter(self.point(degrees, line * (1 + 0.5 * abs(math.sin(math.radians(degrees))))))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, f"{degrees}°")
        # Names reach about half way in, where they need a line's height between them.
        angles = look.name_angles(list(self.azimuths.values()), math.degrees(0.75 * line / (0.6 * radius)))
        for (emitter, azimuth), angle in zip(self.azimuths.items(), angles, strict=True):
            painter.setOpacity(1 if self._pick in (None, emitter) else UNPICKED_OPACITY)
            length = 0 if angle is None else self._draw_name(painter, emitter, angle)
            self._draw_spoke(painter, emitter, azimuth, length)
        painter.end()

    def _radius(self) -> float:
        line = self.fontMetrics().height()
        return max(min(self.width() / 2 - 2.6 * line, self.height() / 2 - 1.6 * line), line)

    def _draw_name(self, painter: QPainter, emitter: Emitter, angle: float) -> int:
        """Returns its length. Names on the left are turned round, so that none is upside down."""
        name, metrics, is_right = look.short(emitter.name), self.fontMetrics(), angle <= 180
        length = metrics.horizontalAdvance(name)
        painter.save()
        painter.translate(self.point(angle, -8))
        painter.rotate(angle - 90 if is_right else angle + 90)
        painter.setPen(QColor(emitter.colour))
        painter.drawText(QPointF(-length * is_right, metrics.ascent() / 3), name)
        painter.restore()
        return length

    def _draw_spoke(self, painter: QPainter, emitter: Emitter, azimuth: float, name_length: int) -> None:
        colour, is_picked = QColor(emitter.colour), emitter is self._pick
        painter.setPen(colour)
        painter.setBrush(colour)
        painter.drawEllipse(self.point(azimuth), 3, 3)
        if not name_length:  # so many meet here that lines would hide the names
            return
        colour.setAlphaF(1 if is_picked else 0.4)
        painter.setPen(QPen(colour, 2 if is_picked else 1))
        tip = self.point(azimuth, -min(12 + name_length, self._radius()))
        painter.drawLine(QRectF(self.rect()).center(), tip)
