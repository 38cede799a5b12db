"""What a fit to a raw recording should see: its good stretches, without their drift."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from ._native import _batch

CUTOFF_HZ = 1.0  # Winkler and others (2015) found 1 to 2 Hz best for EEG
LOWEST_RATE = 40 * CUTOFF_HZ  # below it, that cutoff would take more than a twentieth of the band
SHORTEST_S = 5 / CUTOFF_HZ  # fewer periods do not tell drift from signal

Stretch = tuple[int, int]  # the first sample and the end


def good_stretches(length: int, bad: Iterable[Stretch]) -> list[Stretch]:
    """What lies between the bad stretches. An empty one, as at a gap, only parts its neighbours."""
    good, first = [], 0
    for start, end in [*sorted(bad), (length, length)]:
        if min(start, length) > first:
            good.append((first, min(start, length)))
        first = max(first, end)
    return good


def excerpt(stretches: Sequence[Stretch], most: int, pieces: int = 64) -> list[Stretch]:
    """At most `most` samples of the stretches, in pieces that are spread evenly over them."""
    ends = np.cumsum([0, *(end - first for first, end in stretches)]).tolist()
    if ends[-1] <= most:
        return list(stretches)
    chosen = []
    for start in np.linspace(0, ends[-1] - most // pieces, pieces).astype(int).tolist():
        for (first, _), (before, after) in zip(stretches, pairwise(ends), strict=True):
            low, high = max(start, before), min(start + most // pieces, after)
            chosen += [(first + low - before, first + high - before)] * (low < high)
    return chosen


def without_drift(
    samples: np.ndarray, lengths: Sequence[int], rate: float, cutoff: float | None, are_electrodes: bool
) -> tuple[np.ndarray, float]:
    """The samples to fit, and the cutoff in Hz that they were high-passed at, or 0.

    `samples` has a row per sample, and is made of stretches of the given lengths. With no `cutoff`
    they are filtered only if drift would spoil the fit.
    """
    if cutoff == 0 or (cutoff is None and (rate < LOWEST_RATE or len(samples) < SHORTEST_S * rate)):
        return samples, 0.0
    if cutoff is not None and not 0 < cutoff < rate / 2:
        raise ValueError(f"the high-pass is at {cutoff:g} Hz, but must lie between 0 and {rate / 2:g} Hz")
    fast, is_needed = _batch.split_drift(samples.T, lengths, (cutoff or CUTOFF_HZ) / rate, are_electrodes)
    return (fast.T, cutoff or CUTOFF_HZ) if cutoff or is_needed else (samples, 0.0)
