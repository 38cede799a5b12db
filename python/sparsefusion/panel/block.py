"""What makes a panel a block: its ports, and the timer that carries what arrives to the widget."""

from collections.abc import Callable
from typing import Any, TypeVar

import pmt
from gnuradio import gr
from PyQt5 import sip
from PyQt5.QtCore import QSize, QTimer
from PyQt5.QtWidgets import QApplication, QScrollArea, QWidget

from .._native import spectrum_probe

Parsed = TypeVar("Parsed")
# A flood of events is taken in parts, between which the window still responds.
MOST_EVENTS_PER_UPDATE = 1000


class PanelBlock(spectrum_probe):
    def __init__(
        self,
        sample_rate: float,
        inputs: int,
        is_complex: bool,
        fft_size: int,
        center_frequency: float,
        port: str,
        row_seconds: float = 0.0,
    ) -> None:
        if QApplication.instance() is None:
            raise RuntimeError(f"{type(self).__name__} needs a QApplication; in Companion, generate a QT GUI")
        super().__init__(sample_rate, inputs, is_complex, fft_size, row_seconds)
        # With no handler, messages wait in the port's queue. So no Python runs on the stream's threads.
        self.message_port_register_in(pmt.intern(port))
        self._port = port
        self._center_frequency = center_frequency
        self._logger = gr.logger(self.alias())

    def set_center_frequency(self, center_frequency: float) -> None:
        """Any thread may call this."""
        self._center_frequency = center_frequency

    def set_update_time(self, update_time: float) -> None:
        """Any thread may call this."""
        if not 0.01 <= update_time <= 60:
            raise ValueError(f"update_time is {update_time}, but must be from 0.01 to 60 seconds")
        self._interval_ms = round(1000 * update_time)

    def refresh(self) -> None:
        """Shows what has arrived. The panel's own timer calls this, on Qt's thread."""
        raise NotImplementedError

    def _start(self, widget: QWidget, update_time: float) -> None:
        self.set_update_time(update_time)
        # Qt owns it, as it does a stock sink's: Python's collector could strike in the middle of a drawing.
        sip.transferto(widget, QApplication.instance())
        self._timer = QTimer(widget)
        self._timer.timeout.connect(self._tick)
        self._timer.start(self._interval_ms)
        QTimer.singleShot(0, lambda: _make_room(widget))

    def _tick(self) -> None:
        self._timer.setInterval(self._interval_ms)
        self.refresh()

    def _output(self, name: str) -> Callable[[object], None]:
        """Adds a port, and returns a function that sends a dictionary or a PMT on it."""
        port = pmt.intern(name)
        self.message_port_register_out(port)
        return lambda m: self.message_port_pub(port, pmt.to_pmt(m) if isinstance(m, dict) else m)

    def _is_connected(self, output: str) -> bool:
        return not pmt.is_null(self.message_subscribers(pmt.intern(output)))

    def _waiting(self, parse: Callable[[dict[str, Any]], Parsed]) -> list[Parsed]:
        parsed = []
        for message in self.take_messages(self._port, MOST_EVENTS_PER_UPDATE):
            try:
                parsed.append(parse(message))
            except (ValueError, TypeError, OverflowError) as error:
                self._logger.warn(f"ignored a message on {self._port}: {error}")
        return parsed


def _make_room(widget: QWidget) -> None:
    """A flowgraph's first window is small and scrolls, which would hide the controls."""
    window = widget.window()
    scroller = window.findChild(QScrollArea)
    if isinstance(scroller, QScrollArea) and scroller.isAncestorOf(widget):
        lacking = scroller.widget().minimumSizeHint() - scroller.maximumViewportSize()
        wanted = window.size() + lacking.expandedTo(QSize(0, 0))
        window.resize(wanted.boundedTo(window.screen().availableSize()))
