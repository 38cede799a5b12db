"""What every reader returns and every writer takes."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Protocol

import numpy as np

STANDARD_INPUT = Path("-")
MOST_CHANNELS = 1024
CHUNK_VALUES = 1 << 18  # per read: small enough for the cache, large enough to hide Python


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


@dataclass(frozen=True)
class Annotation:
    """A stretch of time and, if given, a band in Hz from the centre frequency."""

    sample: int
    count: int | None
    label: str | None
    band: tuple[float, float] | None = None
    fields: dict[str, Any] = field(default_factory=dict)  # further SigMF fields, such as a comment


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
    description: dict[str, Any] = field(default_factory=dict)  # SigMF's author, licence and the like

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

    def capture_at(self, sample: int) -> Capture:
        latest = self.captures[bisect_right(self.captures, max(sample, 0), key=lambda c: c.sample) - 1]
        elapsed = timedelta(seconds=(sample - latest.sample) / self.rate) if self.rate else timedelta()
        return Capture(sample, latest.frequency, latest.time + elapsed if latest.time else None)

    def pick(self, indices: Sequence[int]) -> "Recording":
        """The same recording with these channels alone."""
        whole, columns = self.samples, list(indices)
        samples = Lazy(whole.dtype, whole.length, lambda start, count: whole.read(start, count)[:, columns])
        return replace(self, samples=samples, channels=tuple(self.channels[index] for index in columns))


def numbered(count: int, word: str = "channel") -> tuple[str, ...]:
    return tuple(f"{word} {index}" for index in range(count))
