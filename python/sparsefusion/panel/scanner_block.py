"""The Scanner Panel as a block."""

import math
from typing import Any

from ..overview.roster import Event
from .band_panel import BandPanel
from .block import PanelBlock
from .waterfall import BINS, ROWS

MEASURES = ("id", "source", "start", "duration", "offset", "bandwidth", "level", "snr", "score")
OPTIONAL_MEASURES = ("frequency", "azimuth", "azimuth_error", "elevation", "symbol_rate", "kind")


class scanner_panel(PanelBlock):
    """Shows a scanner's band as a waterfall, a compass and a table of emitters, which can be named.

    Connect one antenna to the input, and the scanner's `signals` to `signals`. Connect `enrol` to the
    scanner's `enrol`, and `select` to an event player's. Put `widget` in a layout, or call `widget.show()`.

    sample_rate: in Hz.
    center_frequency: in Hz, for when the events do not tell.
    history: the seconds that the waterfall shows, from 1 to 240.
    update_time: the seconds between two drawings.
    """

    def __init__(
        self,
        sample_rate: float,
        center_frequency: float = 0.0,
        history: float = 4.0,
        update_time: float = 0.1,
    ) -> None:
        if not 1 <= history <= ROWS:  # a row's spectrum can cover a second
            raise ValueError(f"history is {history}, but must be from 1 to {ROWS} seconds")
        super().__init__(sample_rate, 1, True, BINS, center_frequency, "signals", history / ROWS)
        self._sample_rate = sample_rate
        self._told_frequency: float | None = None
        self.widget = BandPanel(history)
        self.widget.controls.enrol.connect(self._output("enrol"))
        self.widget.controls.select.connect(self._output("select"))
        self._start(self.widget, update_time)

    def set_sample_rate(self, sample_rate: float) -> None:
        """Any thread may call this."""
        super().set_sample_rate(sample_rate)
        self._sample_rate = sample_rate

    def set_center_frequency(self, center_frequency: float) -> None:
        """Any thread may call this."""
        super().set_center_frequency(center_frequency)
        self._told_frequency = None

    def refresh(self) -> None:
        events = self._waiting(self._checked)
        self.widget.waterfall.tune(self._told_frequency or self._center_frequency, self._sample_rate)
        self.widget.advance(self.seconds(), self.take_rows(), events)
        self.widget.controls.set_connected(self._is_connected("enrol"), self._is_connected("select"))

    def _checked(self, message: dict[str, Any]) -> Event:
        given = [message.get(key) for key in MEASURES]
        optional = [message.setdefault(key, None) or 0 for key in OPTIONAL_MEASURES]
        is_labelled = isinstance(message.setdefault("label", None), str | None)
        if None in given or not (is_labelled and math.isfinite(math.fsum(given + optional))):
            raise ValueError("it is not a scanner's event")
        if message["frequency"] is not None:
            self._told_frequency = round(message["frequency"] - message["offset"])
        elif self._center_frequency:
            message["frequency"] = self._center_frequency + message["offset"]
        return message
