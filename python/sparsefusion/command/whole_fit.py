"""Separates a real-valued recording with one fit, which is then applied to all of it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._native import _batch
from ..filters import FilterFit, fit_filters
from ..recordings import Recording
from ..recordings.packed import Encoding, Packed
from ..recordings.recording import Array, Samples
from .preparation import Prepared, is_sound
from .separation import Separation

VALUES_PER_PASS = 1 << 22
DELAY_REACH = 160  # samples that removing a delay and putting it back read to each side


class MatrixFit(NamedTuple):
    unmixing: np.ndarray
    mixing: np.ndarray
    mean: np.ndarray
    delays: np.ndarray
    converged: bool

    @property
    def reach(self) -> int:
        return DELAY_REACH

    def sources_of(self, channels: np.ndarray) -> np.ndarray:
        return _batch.sources_of(channels, self, 1)

    def without(self, channels: np.ndarray, sources: Sequence[int]) -> np.ndarray:
        return _batch.without(channels, self, sources, 1)


Fit = MatrixFit | FilterFit


def fit(recording: Recording, prepared: Prepared, settings: Separation) -> Fit:
    """Sound gets filters if one matrix does not serve, unless the options ask for what only a matrix has."""
    found: Fit | None = None
    if (settings.taps or 0) > 1 or (is_sound(recording) and not (settings.taps or settings.matrix_options)):
        rate = {"sample_rate": recording.rate} if recording.rate else {}
        found = fit_filters(prepared.samples, settings.taps or 0, settings.fixed_sources, **rate)
    found = found or _fit_matrix(prepared, settings)
    return found if prepared.mean is None else found._replace(mean=prepared.mean)


def _fit_matrix(prepared: Prepared, settings: Separation) -> MatrixFit:
    """What SourceSeparation finds, without scikit-learn, whose import takes longer than most fits."""
    unmixing, mixing, mean, _, delays, _, _, converged, *_ = _batch.separate(
        prepared.samples,
        sources=settings.fixed_sources,
        count=settings.sources == "auto",
        method=settings.method,
        solver="auto",
        lags=[],
        shape=[],
        blocks=0,
        groups=None,
        align=bool(settings.align),
        threads=1,
    )
    if not len(unmixing):
        raise ValueError(
            "no source stands out from its noise; leave out --sources auto to separate it anyway"
        )
    # Each source gets the level and the unit that it has in the channel that hears it best.
    levels = np.abs(mixing).max(axis=0)
    return MatrixFit(unmixing * levels[:, np.newaxis], mixing / levels, mean, np.array(delays), converged)


def apply(
    found: Fit, remove: Sequence[int], recording: Recording, prepared: Prepared, scratch: Path
) -> Samples:
    """The sources, or the channels without those to remove."""
    transform = partial(found.without, sources=remove) if remove else found.sources_of
    if prepared.whole is not None:
        return Array(transform(prepared.whole))
    return _in_passes(transform, found.reach, recording, scratch)


def _in_passes(
    transform: Callable[[np.ndarray], np.ndarray], reach: int, recording: Recording, scratch: Path
) -> Samples:
    """Each pass reads `reach` samples more to each side, so that no seam shows."""
    step = max(VALUES_PER_PASS // len(recording.channels), 4 * reach)
    with scratch.open("wb") as file:
        for start in range(0, recording.length, step):
            first, end = max(start - reach, 0), min(start + step + reach, recording.length)
            values = transform(recording.samples.read(first, end - first))[start - first :][:step]
            file.write(values.tobytes())
    return Packed.from_path(scratch, Encoding(values.dtype, False, values.shape[1]))
