"""--offset and --bandwidth: one radio channel out of a wide band, by GNU Radio's own filter."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

from ..recordings import Annotation, Capture, Recording
from ..recordings.recording import omit
from ..recordings.units import format_quantity

GUARD = 0.25  # the filter's transition, as a share of the bandwidth
STOPBAND_DB, KAISER_BETA = 85, 5.65  # firdes sizes its filters short: 85 gives about 60 dB
LARGEST_DECIMATION = 20_000


@dataclass(frozen=True)
class Tuning:
    offset: float | None = None
    bandwidth: float | None = None

    def __post_init__(self) -> None:
        if self.offset is not None and self.bandwidth is None:
            raise ValueError("--offset needs --bandwidth, the width of the channel to keep")

    @property
    def centre(self) -> float:
        return self.offset or 0.0

    @property
    def band(self) -> tuple[float, float] | None:
        return (
            (self.centre - self.bandwidth / 2, self.centre + self.bandwidth / 2) if self.bandwidth else None
        )

    def decimation(self, recording: Recording) -> int:
        """Also checks that the channel lies within the recording."""
        if not self.bandwidth:
            return 1
        rate = require_radio(recording)
        if abs(self.centre) + self.bandwidth / 2 > rate / 2:
            raise ValueError(
                f"a channel {_hz(self.bandwidth)} wide at {_hz(self.centre)} from the centre "
                f"leaves the recording, which reaches {_hz(rate / 2)} to each side"
            )
        if rate / self.bandwidth > LARGEST_DECIMATION:
            raise ValueError(f"--bandwidth must be at least {_hz(rate / LARGEST_DECIMATION)} here")
        most = max(1, int(rate / (self.bandwidth * (1 + GUARD))))
        return next((step for step in range(most, most // 2, -1) if rate % step == 0), most)  # a whole rate

    def taps(self, recording: Recording) -> list[float]:
        """Padded so that the delay is a whole number of output samples."""
        from gnuradio.fft import window
        from gnuradio.filter import firdes

        rate, width = require_radio(recording), self.bandwidth or 0.0
        cutoff = min(width * (1 + GUARD / 2) / 2, rate / 2)
        taps = firdes.low_pass_2(
            1, rate, cutoff, width * GUARD / 2, STOPBAND_DB, window.WIN_KAISER, KAISER_BETA
        )
        padding = [0.0] * (-(len(taps) // 2) % self.decimation(recording))
        return [*padding, *taps, *padding]

    def describe(self, recording: Recording) -> Recording:
        """The recording with the rate, captures and annotations that hold after tuning."""
        if not self.band:
            return recording
        step, (low, high) = self.decimation(recording), self.band

        def moved(note: Annotation) -> Annotation:
            band = note.band and (note.band[0] - self.centre, note.band[1] - self.centre)
            return replace(
                note, sample=note.sample // step, count=note.count and note.count // step, band=band
            )

        captures = tuple(self._retuned(recording, step))
        inside = (a for a in recording.annotations if not a.band or (a.band[0] < high and a.band[1] > low))
        return replace(
            recording,
            rate=require_radio(recording) / step,
            captures=captures,
            annotations=tuple(map(moved, inside)),
            description=omit(recording.description, ["core:offset"]),
        )

    def _retuned(self, recording: Recording, step: int) -> Iterator[Capture]:
        skipped = 0
        for capture in recording.captures:
            sample, early = divmod(capture.sample, step)
            lost = capture.lost and (capture.lost // step or 1)  # no gap may close
            skipped += lost or 0
            fields = omit(capture.fields, ["core:datetime"])
            if "core:global_index" in fields:
                fields["core:global_index"] = sample + skipped
            frequency = None if capture.frequency is None else capture.frequency + self.centre
            time = capture.time and capture.time - timedelta(seconds=early / require_radio(recording))
            yield Capture(sample, frequency, time, lost, fields)


def _hz(value: float) -> str:
    return format_quantity(value, "Hz")


def require_radio(recording: Recording) -> float:
    """Returns the sample rate of an IQ recording."""
    if not recording.is_complex:
        raise ValueError("is real-valued, and this needs IQ; if its channels are pairs of I and Q, give --iq")
    if not recording.rate:
        raise ValueError("its sample rate is not known; give it with --rate, such as --rate 250k")
    return recording.rate
