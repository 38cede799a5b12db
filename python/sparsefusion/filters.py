"""Separating a whole recording through echoes. Arrays of samples have a row per sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ._native import _filters


class FilterFit(NamedTuple):
    """Separating filters. Their middle tap, at taps // 2, has no delay."""

    unmixing_filters: np.ndarray  # (sources, channels, taps)
    mixing_filters: np.ndarray  # (channels, sources, taps)
    mean: np.ndarray  # of each channel, removed first
    carriers: np.ndarray  # added to each source afterwards
    unmixing: np.ndarray  # the filters' responses at each source's centre frequency
    mixing: np.ndarray

    @property
    def delays(self) -> np.ndarray:
        """Zeros, as the filters take up any delays."""
        return np.zeros(len(self.mean))

    @property
    def reach(self) -> int:
        """The most samples to either side that any of the methods below reads."""
        return (self.unmixing_filters.shape[-1] + self.mixing_filters.shape[-1]) // 2

    def sources_of(self, channels: np.ndarray) -> np.ndarray:
        return _filters.sources_of(self._promoted(channels), self)

    def channels_of(self, sources: np.ndarray) -> np.ndarray:
        return _filters.channels_of(self._promoted(sources), self)

    def without(self, channels: np.ndarray, sources: Sequence[int]) -> np.ndarray:
        """The channels less these sources and their echoes."""
        return _filters.without(self._promoted(channels), self, sources)

    def _promoted(self, values: np.ndarray) -> np.ndarray:
        return values.astype(np.result_type(values, self.unmixing_filters), copy=False)


def fit_filters(
    channels: np.ndarray, taps: int = 0, sources: int = 0, sample_rate: float = 16_000
) -> FilterFit | None:
    """Complex channels are taken for radio signals, and real ones for sound at `sample_rate`.

    With `taps` 0 the length is chosen, and the result is None where one matrix serves as well.
    With `sources` 0, radio signals are counted and sound gets a source per channel.
    """
    found = _filters.fit(channels, taps, sources, sample_rate)
    if found is None:
        return None
    unmixing, mixing = (
        np.array(bank) if np.iscomplexobj(channels) else np.real(bank).copy() for bank in found[:2]
    )
    return FilterFit(unmixing, mixing, *found[2:])
