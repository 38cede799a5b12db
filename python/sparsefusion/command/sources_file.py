"""A scratch file for a separator's outputs, which leaves out the ports that stay idle."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..recordings.packed import Encoding, Packed
from ..recordings.recording import CHUNK_VALUES

MOST_CACHED_BYTES = 32 << 20
SHARE_GIVEN_UP = 0.01  # the metadata and the mixing table take less


class SourcesFile:
    """Interleaves the ports up to the highest that has been live.

    How many those will be is known only at the end. When one more wakes, writing goes on at the
    place that the wider frames will have, and the earlier frames are spread out at the end.
    """

    def __init__(self, path: Path, dtype: np.dtype, ports: int = 1) -> None:
        self._path = path
        self._file = path.open("w+b", buffering=0)
        self._dtype = dtype
        self._width = ports
        self._length = 0
        self._cached = 0
        self._narrow: list[tuple[int, int]] = []  # where each earlier stretch ends, and its width

    def __enter__(self) -> "SourcesFile":
        return self

    def __exit__(self, *error: object) -> None:
        self._file.close()

    def append(self, ports: Sequence[np.ndarray]) -> None:
        woken = [port for port in range(self._width, len(ports)) if ports[port].view(np.uint32).max()]
        if woken:
            self._narrow.append((self._length, self._width))
            self._width = woken[-1] + 1
        self._write(np.stack(ports[: self._width], axis=1), self._length)
        self._length += len(ports[0])

    def make_room(self) -> bool:
        """On a full disk, gives up the last frames so that the rest can be saved. False if none is left."""
        frame_bytes = self._width * self._dtype.itemsize
        self._length -= int(self._length * SHARE_GIVEN_UP)
        self._length = max([self._length, *(end for end, _ in self._narrow)])
        self._file.truncate(self._length * frame_bytes)
        return self._length > 0

    def finish(self) -> Packed:
        starts = [0, *(end for end, _ in self._narrow)]
        for start, (end, width) in reversed(list(zip(starts, self._narrow, strict=False))):
            self._widen(start, end, width)
        component = np.finfo(self._dtype).dtype
        return Packed.from_path(self._path, Encoding(component, self._dtype.kind == "c", self._width))

    def _widen(self, start: int, end: int, width: int) -> None:
        step = CHUNK_VALUES // self._width
        for first in reversed(range(start, end, step)):
            self._file.seek(first * width * self._dtype.itemsize)
            frames = np.fromfile(self._file, self._dtype, min(step, end - first) * width).reshape(-1, width)
            self._write(np.pad(frames, ((0, 0), (0, self._width - width))), first)

    def _write(self, frames: np.ndarray, first: int) -> None:
        self._file.seek(first * self._width * self._dtype.itemsize)
        unwritten = frames.reshape(-1).view(np.uint8).data
        while len(unwritten):
            unwritten = unwritten[self._file.write(unwritten) :]
        self._cached += frames.nbytes
        # Handing written pages back lets the kernel reuse them, which is cheaper than finding new ones.
        if self._cached > MOST_CACHED_BYTES and hasattr(os, "posix_fadvise"):
            os.posix_fadvise(self._file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            self._cached = 0
