"""An IQ recording chunk by chunk, in the integers that its file or pipe holds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .packed import Packed, Pipe
from .recording import CHUNK_VALUES, Capture, Recording

PASSED_ON = tuple(map(np.dtype, (np.uint8, np.int8, np.int16)))


class Coding(NamedTuple):
    """A component's value is (code - zero) * scale."""

    dtype: np.dtype
    zero: float = 0.0
    scale: float = 1.0


class Chunk(NamedTuple):
    sample: int
    values: np.ndarray  # frames by channels by (I, Q), in the coding's type
    start: Capture | None  # on the first chunk, and after a retune or a gap


def coding(recording: Recording) -> Coding:
    samples = recording.samples
    if isinstance(samples, Packed | Pipe) and samples.encoding.component in PASSED_ON:
        return Coding(samples.encoding.component, samples.encoding.zero, samples.encoding.scale)
    return Coding(np.dtype(np.float32))


def stream(recording: Recording, frames: int | None = None) -> Iterator[Chunk]:
    """No chunk has more than `frames` frames, or crosses a retune or a gap.

    A silent pipe gives empty chunks, so that the caller can watch for Ctrl-C.
    """
    frames = frames or max(1, CHUNK_VALUES // len(recording.channels))
    ends = [*(segment.sample for segment in recording.segments[1:]), recording.samples.length]
    for segment, end in zip(recording.segments, ends, strict=True):
        sample = segment.sample
        start: Capture | None = segment
        while end is None or sample < end:
            try:
                values = _read(recording, sample, frames if end is None else min(frames, end - sample))
            except EOFError:
                return
            yield Chunk(sample, values, start)
            sample, start = sample + len(values), None


def _read(recording: Recording, start: int, count: int) -> np.ndarray:
    samples = recording.samples
    if isinstance(samples, Packed | Pipe) and samples.encoding.component in PASSED_ON:
        values = samples.codes(start, count)
    else:
        values = np.ascontiguousarray(samples.read(start, count), np.complex64).view(np.float32)
    return values.reshape(-1, len(recording.channels), 2)
