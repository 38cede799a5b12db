"""Choosing, pairing and joining channels."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from .recording import Lazy, Recording, numbered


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

    samples = Lazy(np.dtype(np.complex64), recording.samples.length, read)
    return replace(recording, samples=samples, channels=numbered(len(recording.channels) // 2), write=write)


def _as_pairs(recording: Recording) -> Recording:
    def read(start: int, count: int) -> np.ndarray:
        return np.ascontiguousarray(recording.samples.read(start, count), np.complex64).view(np.float32)

    names = tuple(f"{name} {part}" for name in recording.channels for part in "IQ")
    return replace(recording, samples=Lazy(np.dtype(np.float32), recording.length, read), channels=names)


def join(parts: Sequence[Recording], trim: bool) -> Recording:
    """The parts' channels side by side, with the first part's tuning, time and format."""
    if len(parts) == 1:
        return parts[0]
    _require_alike("sample rates", [f"{part.rate:.12g}" if part.rate else "none" for part in parts])
    _require_alike("kinds of sample", ["IQ" if part.is_complex else "real" for part in parts])
    if not trim:
        _require_alike("lengths", [part.length for part in parts], "; --trim cuts them to the shortest")
    tunings = [part.captures[0].frequency for part in parts]
    _require_alike(
        "centre frequencies", [f"{hz:.0f}" for hz in tunings if hz], "; --frequency overrides them"
    )

    def read(start: int, count: int) -> np.ndarray:
        return np.hstack([part.samples.read(start, count) for part in parts])

    names = tuple(name for part in parts for name in part.channels)
    dtype = np.result_type(*(part.samples.dtype for part in parts))
    return replace(
        parts[0],
        samples=Lazy(dtype, min(part.length for part in parts), read),
        channels=names if len(set(names)) == len(names) else numbered(len(names)),
        files=tuple(file for part in parts for file in part.files),
    )


def _require_alike(what: str, values: Sequence[object], advice: str = "") -> None:
    if len(set(values)) > 1:
        raise ValueError(f"recordings with different {what} ({listed(values)}) cannot be joined{advice}")
