"""The Source Panel as a block."""

from .block import PanelBlock
from .verdict import Verdict
from .widget import Panel


class source_panel(PanelBlock):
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
        super().__init__(sample_rate, inputs, is_complex, fft_size, center_frequency, "events")
        self.widget = Panel(inputs)
        self.widget.teacher.requested.connect(self._output("enrol"))
        self._start(self.widget, update_time)

    def refresh(self) -> None:
        self.widget.show_verdicts(self._waiting(lambda m: Verdict.from_message(m, self._center_frequency)))
        self.widget.show_readings(self.read(), self._center_frequency, self.seconds())
        self.widget.teacher.set_connected(self._is_connected("enrol"))
