"""The panel as a block: its ports, and the timer that carries what arrives to the widget."""

from collections.abc import Iterator

import pmt
from gnuradio import gr
from PyQt5 import sip
from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QApplication

from .._native import spectrum_probe
from .verdict import Verdict
from .widget import Panel

EVENTS, ENROL = pmt.intern("events"), pmt.intern("enrol")
# A flood of events is taken in parts, between which the window still responds.
MOST_EVENTS_PER_UPDATE = 1000


class source_panel(spectrum_probe):
    """Shows a row per source and a list of events, from which a running classifier can be taught.

    Connect the sources to the inputs, a classifier's `events` to `events`, and `enrol` to the
    classifier's `enrol`. Put `widget` in a layout, or call `widget.show()`.

    sample_rate: in Hz.
    inputs: the number of streams, 0 to 64. With 0 it shows only the events.
    is_complex: whether the streams are complex or float.
    center_frequency: in Hz, added to the frequencies that are shown.
    fft_size: a power of two from 32 to 32768.
    update_time: the seconds between two drawings.
    """

    def __init__(
        self,
        sample_rate: float,
        inputs: int = 1,
        is_complex: bool = True,
        center_frequency: float = 0.0,
        fft_size: int = 512,
        update_time: float = 0.1,
    ) -> None:
        if QApplication.instance() is None:
            raise RuntimeError("source_panel needs a QApplication; in Companion, generate a QT GUI")
        super().__init__(sample_rate, inputs, is_complex, fft_size)
        # With no handler, messages wait in the port's queue. So no Python runs on the stream's threads.
        self.message_port_register_in(EVENTS)
        self.message_port_register_out(ENROL)
        self._center_frequency = center_frequency
        self._logger = gr.logger(self.alias())

        self.widget = Panel(inputs)
        # Qt owns it, as it does a stock sink's: Python's collector could strike in the middle of a drawing.
        sip.transferto(self.widget, QApplication.instance())
        self.widget.teacher.requested.connect(lambda order: self.message_port_pub(ENROL, pmt.to_pmt(order)))
        self._timer = QTimer(self.widget)
        self._timer.timeout.connect(self.refresh)
        self.set_update_time(update_time)
        self._timer.start(self._interval_ms)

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
        self._timer.setInterval(self._interval_ms)
        self.widget.show_readings(self.read(), self._center_frequency)
        self.widget.show_verdicts(list(self._waiting_verdicts()))
        self.widget.teacher.set_connected(not pmt.is_null(self.message_subscribers(ENROL)))

    def _waiting_verdicts(self) -> Iterator[Verdict]:
        for _ in range(MOST_EVENTS_PER_UPDATE):
            message = self.delete_head_nowait(EVENTS)
            if message is None:
                return
            try:
                yield Verdict.from_message(message, self._center_frequency)
            except (ValueError, TypeError, OverflowError, RuntimeError) as error:
                self._logger.warn(f"ignored a message on events: {error}")
