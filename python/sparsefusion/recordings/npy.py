"""NumPy arrays of samples by channels, or of channels by samples: the longer axis is time."""

from functools import partial
from pathlib import Path

import numpy as np

from .recording import Lazy, ReadOptions, Recording, numbered


def read(path: Path, options: ReadOptions) -> Recording:
    stored = _map(path)
    if stored.dtype.kind not in "iufc" or stored.ndim not in (1, 2):
        raise ValueError(
            f"holds {stored.dtype} in the shape {stored.shape}; a recording is numbers on 1 or 2 axes"
        )
    if stored.size == 0:
        raise ValueError("holds no samples")
    by_rows = stored.ndim == 2 and stored.shape[0] < stored.shape[1]
    length = max(stored.shape)
    dtype = np.promote_types(stored.dtype, np.float32).newbyteorder("=")

    def fetch(start: int, count: int) -> np.ndarray:
        values = _map(path)  # anew each time, since the pages of a lasting map would stay in memory
        return np.array((values.T if by_rows else values)[start : start + count], dtype).reshape(count, -1)

    samples = Lazy(dtype, length, fetch)
    names = numbered(stored.size // length)
    return Recording(
        f"NumPy {stored.dtype.name}", samples, names, partial(write, by_rows=by_rows), files=(path,)
    )


def _map(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        cause = "it is cut short" if "file size" in str(error) else error
        raise ValueError(f"cannot be read as a NumPy array: {cause}") from error


def write(recording: Recording, path: Path, by_rows: bool = False) -> None:
    shape, dtype = (recording.length, len(recording.channels)), recording.samples.dtype
    header = {"descr": dtype.str, "fortran_order": by_rows, "shape": shape[::-1] if by_rows else shape}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(chunk.tobytes() for chunk in recording.chunks())
