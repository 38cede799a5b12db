"""What every reader returns and every writer takes."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

STANDARD_INPUT = Path("-")
MOST_CHANNELS = 1024
CHUNK_VALUES = 1 << 18  # per read: small enough for the cache, large enough to hide Python
OF_THE_ANTENNAS = ("spatial:element_geometry", "spatial:num_elements", "spatial:channel_index")


class Samples(Protocol):
    """Frames, each one sample of every channel, as floating-point rows."""

    @property
    def dtype(self) -> np.dtype: ...

    @property
    def length(self) -> int | None:
        """The number of frames; None for a live stream."""

    def read(self, start: int, count: int) -> np.ndarray:
        """`count` frames that exist. A live stream gives those that have come, or raises EOFError."""


@dataclass(frozen=True)
class Array:
    """Samples in memory."""

    values: np.ndarray

    @property
    def dtype(self) -> np.dtype:
        return self.values.dtype

    @property
    def length(self) -> int:
        return len(self.values)

    def read(self, start: int, count: int) -> np.ndarray:
        return self.values[start : start + count]


@dataclass(frozen=True)
class Lazy:
    """Samples that a function fetches when they are needed."""

    dtype: np.dtype
    length: int | None
    fetch: Callable[[int, int], np.ndarray]

    def read(self, start: int, count: int) -> np.ndarray:
        return self.fetch(start, count)


@dataclass(frozen=True)
class Capture:
    """The receiver's tuning and clock, from one sample on."""

    sample: int = 0
    frequency: float | None = None
    time: datetime | None = None
    lost: int | None = 0  # samples missing just before this one; None if some may be, but not how many
    fields: dict[str, Any] = field(default_factory=dict)  # further SigMF fields, such as the position


@dataclass(frozen=True)
class Annotation:
    """A stretch of time and, if given, a band in Hz from the centre frequency."""

    sample: int
    count: int | None
    label: str | None
    band: tuple[float, float] | None = None
    fields: dict[str, Any] = field(default_factory=dict)  # further SigMF fields, such as a comment

    def counted_from(self, first: int) -> "Annotation | None":
        """What is left of it once the samples before `first` are gone."""
        missing = max(first - self.sample, 0)
        if missing and self.count is not None and self.count <= missing:
            return None
        return replace(self, sample=self.sample + missing - first, count=self.count and self.count - missing)


@dataclass(frozen=True)
class ReadOptions:
    """What a user can say about recordings that do not say it themselves."""

    rate: float | None = None
    frequency: float | None = None
    format: str | None = None
    num_channels: int | None = None
    channels: tuple[str, ...] = ()
    iq: bool = False
    trim: bool = False


Writer = Callable[["Recording", Path], None]
Point = tuple[float, float, float]


@dataclass(frozen=True)
class Recording:
    format: str  # in words
    samples: Samples
    channels: tuple[str, ...]
    write: Writer  # saves a recording made from this one in the same format, with what else it held
    rate: float | None = None
    captures: tuple[Capture, ...] = (Capture(),)
    annotations: tuple[Annotation, ...] = ()
    files: tuple[Path, ...] = ()
    set_aside: tuple[str, ...] = ()  # what else the file holds: triggers, time columns
    description: dict[str, Any] = field(default_factory=dict)  # further global SigMF fields
    geometry: tuple[Point, ...] | None = None  # each channel's antenna, in metres, in SigMF's spatial frame
    remarks: tuple[str, ...] = ()  # what the user should know about how it was read

    @property
    def is_complex(self) -> bool:
        return self.samples.dtype.kind == "c"

    @property
    def length(self) -> int:
        if self.samples.length is None:
            raise ValueError("this needs a file, since the length of a live stream is not known")
        return self.samples.length

    def chunks(self, first: int = 0, end: int | None = None) -> Iterator[np.ndarray]:
        step = max(1, CHUNK_VALUES // len(self.channels))
        end = self.length if end is None else min(end, self.length)
        for start in range(first, end, step):
            yield self.samples.read(start, min(step, end - start))

    def load(self) -> np.ndarray:
        return self.samples.read(0, self.length)

    @cached_property
    def segments(self) -> tuple[Capture, ...]:
        """The start, and each retune or gap. What a capture does not state follows from those before it."""
        starts = [self.captures[0]]
        for capture in self._completed[1:]:
            if capture.lost != 0 or capture.frequency != starts[-1].frequency:
                starts.append(capture)
        return tuple(starts)

    @cached_property
    def _completed(self) -> list[Capture]:
        captures = [self.captures[0]]
        for capture in self.captures[1:]:
            before = captures[-1]
            frequency = before.frequency if capture.frequency is None else capture.frequency
            time = capture.time or self._time_after(before, capture.sample + (capture.lost or 0))
            captures.append(replace(capture, frequency=frequency, time=time))
        return captures

    def _time_after(self, capture: Capture, sample: int) -> datetime | None:
        if capture.time is None or sample == capture.sample:
            return capture.time
        return capture.time + timedelta(seconds=(sample - capture.sample) / self.rate) if self.rate else None

    def capture_at(self, sample: int) -> Capture:
        latest = self._completed[bisect_right(self._completed, max(sample, 0), key=lambda c: c.sample) - 1]
        return Capture(sample, latest.frequency, self._time_after(latest, sample))

    def with_channels(
        self, samples: Samples, channels: tuple[str, ...], geometry: tuple[Point, ...] | None = None
    ) -> "Recording":
        """Other channels of the same time and tuning, without what described the present ones."""
        return replace(
            self,
            samples=samples,
            channels=channels,
            geometry=geometry,
            captures=tuple(replace(c, fields=omit(c.fields, OF_THE_ANTENNAS)) for c in self.captures),
            description=omit(self.description, OF_THE_ANTENNAS),
        )

    def pick(self, indices: Sequence[int]) -> "Recording":
        """The same recording with these channels alone."""
        whole, columns = self.samples, list(indices)
        samples = Lazy(whole.dtype, whole.length, lambda start, count: whole.read(start, count)[:, columns])
        geometry = self.geometry and tuple(self.geometry[index] for index in columns)
        return self.with_channels(samples, tuple(self.channels[index] for index in columns), geometry)

    def tuned_to(self, frequency: float) -> "Recording":
        return replace(
            self, captures=tuple(replace(capture, frequency=frequency) for capture in self.captures)
        )

    def remarking(self, *remarks: str) -> "Recording":
        return replace(self, remarks=(*self.remarks, *remarks))


def omit(fields: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in keys}


def numbered(count: int, word: str = "channel") -> tuple[str, ...]:
    return tuple(f"{word} {index}" for index in range(count))
