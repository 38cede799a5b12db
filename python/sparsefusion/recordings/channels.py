"""Choosing and pairing channels."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from .packed import Encoding, Packed
from .recording import Lazy, Recording, Samples, numbered


def listed(names: Sequence[object], most: int = 8) -> str:
    return ", ".join(map(str, names[:most])) + (f" and {len(names) - most} more" if len(names) > most else "")


def find_channels(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """The indices that names, numbers and ranges such as 0-3 stand for. A name wins over a number."""
    folded = [name.casefold() for name in names]
    indices: list[int] = []
    for word in wanted:
        span = re.fullmatch(r"(\d+)(?:-(\d+))?", word)
        if word.casefold() in folded:
            indices.append(names.index(word) if word in names else folded.index(word.casefold()))
        elif span and int(span[1]) <= int(span[2] or span[1]) < len(names):
            indices += range(int(span[1]), int(span[2] or span[1]) + 1)
        else:
            raise ValueError(
                f"has no channel {word!r}; its channels, 0 to {len(names) - 1}, are {listed(names)}"
            )
    if len(set(indices)) < len(indices):
        raise ValueError(f"--channels {','.join(wanted)} names a channel twice")
    return indices


def pair_as_iq(recording: Recording) -> Recording:
    """Real channels I0, Q0, I1, Q1... as complex ones. Results are saved as such pairs again."""
    if recording.is_complex:
        return recording
    if len(recording.channels) % 2:
        raise ValueError(f"--iq needs pairs of channels, but there are {len(recording.channels)}")

    def read(start: int, count: int) -> np.ndarray:
        return np.ascontiguousarray(recording.samples.read(start, count), np.float32).view(np.complex64)

    def write(result: Recording, path: Path) -> None:
        recording.write(_as_pairs(result), path)

    stored, pairs = recording.samples, len(recording.channels) // 2
    samples: Samples = Lazy(np.dtype(np.complex64), stored.length, read)
    if isinstance(stored, Packed) and not stored.encoding.zero:  # then the same bytes serve
        samples = replace(stored, encoding=Encoding(stored.encoding.component, True, pairs))
    return replace(recording.with_channels(samples, numbered(pairs)), write=write)


def _as_pairs(recording: Recording) -> Recording:
    def read(start: int, count: int) -> np.ndarray:
        return np.ascontiguousarray(recording.samples.read(start, count), np.complex64).view(np.float32)

    names = tuple(f"{name} {part}" for name in recording.channels for part in "IQ")
    return recording.with_channels(Lazy(np.dtype(np.float32), recording.length, read), names)
