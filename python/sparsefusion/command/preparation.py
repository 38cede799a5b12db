"""--high-pass and --leave-out: the copy of a real-valued recording that a whole fit sees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..biosignals import Stretch, excerpt, good_stretches, without_drift
from ..electrodes import are_electrodes
from ..recordings import Recording
from ..recordings.channels import listed

MOST_FITTED_VALUES = 1 << 26  # a fit needs up to 48 bytes for each, and gains nothing from more
LOWEST_SOUND_RATE = 8000
SECONDS = re.compile(r"(\d+\.?\d*)-(\d+\.?\d*)")


@dataclass(frozen=True)
class Prepared:
    samples: np.ndarray
    stretches: list[Stretch]  # of the recording, which the samples hold one after another
    mean: np.ndarray | None  # of those stretches, if the filter has taken it away
    cutoff: float  # Hz, or 0
    left_out: int  # samples that are marked bad
    whole: np.ndarray | None  # the raw recording, if it is small enough to be held

    def summary(self, recording: Recording) -> str:
        """How the fit differs from one to the recording as it is, to follow a sentence."""

        def span(samples: int) -> str:
            return f"{samples / recording.rate:.6g} s" if recording.rate else f"{samples:,} samples"

        is_excerpt = len(self.samples) + self.left_out < recording.length
        ways = [f"on {span(len(self.samples))} spread over it"] * is_excerpt
        ways += [f"above {self.cutoff:g} Hz"] * bool(self.cutoff)
        ways += [f"without {span(self.left_out)} marked bad"] * bool(self.left_out)
        return f", fitted {' and '.join(ways)}" if ways else ""


@dataclass(frozen=True)
class Preparation:
    high_pass: float | None = None
    leave_out: tuple[str, ...] | None = None  # labels' beginnings, and ranges of seconds

    def prepare(self, recording: Recording) -> Prepared:
        if self.high_pass and not recording.rate:
            raise ValueError("--high-pass needs the sample rate; give it with --rate")
        good = good_stretches(recording.length, self._bad_stretches(recording))
        if not good:
            raise ValueError("all of it is marked bad; --leave-out none fits it anyway")
        most = MOST_FITTED_VALUES // len(recording.channels)
        stretches = excerpt(good, most)
        whole = recording.load() if recording.length <= most else None
        parts = [recording.samples.read(a, b - a) if whole is None else whole[a:b] for a, b in stretches]
        raw = parts[0] if len(parts) == 1 else np.concatenate(parts)
        samples, cutoff = raw, 0.0
        if recording.rate and (self.high_pass or not is_sound(recording)):
            lengths = [end - first for first, end in stretches]
            samples, cutoff = without_drift(
                raw, lengths, recording.rate, self.high_pass, is_biosignal(recording)
            )
        left_out = recording.length - sum(end - first for first, end in good)
        mean = raw.mean(axis=0, dtype=np.float64) if cutoff else None
        return Prepared(samples, stretches, mean, cutoff, left_out, whole)

    def _bad_stretches(self, recording: Recording) -> Iterator[Stretch]:
        yield from ((segment.sample, segment.sample) for segment in recording.segments)
        for word in ("bad",) if self.leave_out is None else self.leave_out:
            if span := SECONDS.fullmatch(word):
                if not recording.rate or float(span[1]) >= min(
                    float(span[2]), recording.length / recording.rate
                ):
                    raise ValueError(
                        f"--leave-out {word} needs a sample rate, and seconds within the recording"
                    )
                yield round(float(span[1]) * recording.rate), round(float(span[2]) * recording.rate)
                continue
            marked = (
                n for n in recording.annotations if (n.label or "").casefold().startswith(word.casefold())
            )
            yield from (
                (n.sample, recording.length if n.count is None else n.sample + n.count) for n in marked
            )

    def unmatched(self, recording: Recording) -> str:
        """The labels given that no annotation has."""
        labels = {(note.label or "").casefold() for note in recording.annotations}
        words = [word for word in self.leave_out or () if not SECONDS.fullmatch(word)]
        return listed(
            [word for word in words if not any(label.startswith(word.casefold()) for label in labels)]
        )


def is_biosignal(recording: Recording) -> bool:
    return recording.format in ("EDF", "BDF") or are_electrodes(recording.channels)


def is_sound(recording: Recording) -> bool:
    return (recording.rate or 0) >= LOWEST_SOUND_RATE and not is_biosignal(recording)
