"""Interleaved binary samples, as raw files, pipes and SigMF datasets hold them."""

import os
import select
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import IO, Any

import numpy as np

from .damage import reporting_damage


@dataclass(frozen=True)
class Encoding:
    component: np.dtype
    is_complex: bool
    channels: int

    @property
    def frame_bytes(self) -> int:
        return self.component.itemsize * (1 + self.is_complex) * self.channels

    @property
    def decoded(self) -> np.dtype:
        if self.is_complex:
            return np.dtype(np.complex64)
        return np.promote_types(self.component, np.float32).newbyteorder("=")

    @property
    def scale(self) -> float:
        """Integers come to lie between -1 and 1."""
        return 1.0 if self.component.kind == "f" else 2.0 ** (1 - 8 * self.component.itemsize)

    @property
    def zero(self) -> float:
        if self.component.kind != "u":
            return 0.0
        # An RTL-SDR's zero lies between two codes, and rounding it would add a carrier.
        return 127.5 if self.is_complex and self.component.itemsize == 1 else 1 / self.scale

    def decode(self, codes: np.ndarray) -> np.ndarray:
        values = codes.astype(np.finfo(self.decoded).dtype, copy=False)
        if self.zero:
            values -= self.zero
        if self.scale != 1:
            values *= self.scale
        return values.view(self.decoded).reshape(-1, self.channels)

    def count_frames(self, size: int) -> int:
        frames, extra = divmod(size, self.frame_bytes)
        if extra:
            raise ValueError(
                f"the data ends in the middle of a sample: {size} bytes are not a multiple of the "
                f"{self.frame_bytes} that {self.channels} channel(s) take; it was cut short, "
                "or has another type or number of channels"
            )
        return frames


@dataclass(frozen=True)
class Packed:
    """Samples in a file. They are read, not mapped, so that memory does not grow with the file."""

    file: IO[bytes]
    encoding: Encoding
    extents: Sequence[tuple[int, int]]  # the first byte and the number of frames of each stretch
    path: Path | None = None  # of a file that holds these samples and nothing else
    identity: dict[str, str] = field(default_factory=dict)  # SigMF fields that hold for that very file

    @classmethod
    def from_path(cls, path: Path, encoding: Encoding) -> "Packed":
        return cls(path.open("rb"), encoding, [(0, encoding.count_frames(path.stat().st_size))], path)

    @property
    def dtype(self) -> np.dtype:
        return self.encoding.decoded

    @cached_property
    def _starts(self) -> list[int]:
        """Each stretch's first frame, and then the end. A recorder may start one with every packet."""
        return list(accumulate((frames for _, frames in self.extents), initial=0))

    @property
    def length(self) -> int:
        return self._starts[-1]

    def read(self, start: int, count: int) -> np.ndarray:
        return self.encoding.decode(self.codes(start, count))

    def codes(self, start: int, count: int) -> np.ndarray:
        """The frames' components in a row, as they are stored."""
        size, starts = self.encoding.frame_bytes, self._starts
        data = np.empty(count * size, np.uint8)
        for index in range(bisect_right(starts, start) - 1, bisect_left(starts, start + count)):
            first, end = max(start, starts[index]), min(start + count, starts[index + 1])
            self.file.seek(self.extents[index][0] + (first - starts[index]) * size)
            read_into(self.file, data[(first - start) * size : (end - start) * size])
        return data.view(self.encoding.component)


def read_into(file: Any, data: np.ndarray) -> None:
    with reporting_damage():  # an archive is inflated and checked as it is read
        size = file.readinto(data)
    if size != data.nbytes:
        raise ValueError("the file became shorter while it was read")


def widened(triples: np.ndarray) -> np.ndarray:
    """Little-endian 24-bit integers, whose bytes lie along the last axis, as the top of 32-bit ones."""
    wide = np.zeros((*triples.shape[:-1], triples.shape[-1] // 3, 4), np.uint8)
    wide[..., 1:] = triples.reshape(*wide.shape[:-1], 3)
    return wide.view("<i4")[..., 0]


class Pipe:
    """Samples as they arrive on a file descriptor. Its EOFError holds the number of bytes left over."""

    length = None

    def __init__(self, descriptor: int, encoding: Encoding) -> None:
        self.dtype = encoding.decoded
        self._descriptor = descriptor
        self.encoding = encoding
        self._partial_frame = b""

    def read(self, start: int, count: int) -> np.ndarray:
        return self.encoding.decode(self.codes(start, count))

    def codes(self, start: int, count: int) -> np.ndarray:
        # A silent pipe must not block the caller, which also watches for Ctrl-C.
        if not select.select([self._descriptor], [], [], 0.1)[0]:
            return np.empty(0, self.encoding.component)
        size = self.encoding.frame_bytes
        arrived = os.read(self._descriptor, count * size - len(self._partial_frame))
        if not arrived:
            if start == 0:
                raise ValueError("no samples arrived")
            raise EOFError(len(self._partial_frame))
        data = self._partial_frame + arrived
        whole = len(data) - len(data) % size
        self._partial_frame = data[whole:]
        return np.frombuffer(data[:whole], self.encoding.component)
