"""The separation settings, and the block or the whole fit that they describe."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from .._native import _batch
from .flowgraph import Flowgraph, Port


class Fit(NamedTuple):
    """In the order in which the library takes it back."""

    unmixing: np.ndarray
    mixing: np.ndarray
    mean: np.ndarray
    delays: np.ndarray

    def sources_of(self, channels: np.ndarray) -> np.ndarray:
        return _batch.sources_of(channels, self, 1)

    def without(self, channels: np.ndarray, sources: Sequence[int]) -> np.ndarray:
        return _batch.without(channels, self, sources, 1)


@dataclass(frozen=True)
class Separation:
    """None leaves a setting at its default."""

    sources: int | str | None = None
    method: str = "auto"
    window: int | None = None
    align: bool | None = None

    def require_channels(self, channels: int) -> None:
        if channels < 2:
            raise ValueError(
                "has 1 channel, and separation needs at least 2; "
                "--join takes a file per antenna, and --num-channels splits a raw file"
            )
        if isinstance(self.sources, int) and self.sources > channels:
            raise ValueError(f"has {channels} channels, too few to separate {self.sources} sources")

    def add_to(self, graph: Flowgraph) -> tuple[Any, list[Port]]:
        """Connects a separator to the graph's channels, and returns it with its outputs."""
        channels = len(graph.channels)
        self.require_channels(channels)
        sources = self.sources if isinstance(self.sources, int) else 0
        make = _native.separator_cc if graph.tuned.is_complex else _native.separator_ff
        separator = make(channels, sources, self.method, **_given(window=self.window, align=self.align))
        separator.set_min_output_buffer(graph.buffer_size)
        graph.connect(graph.channels, separator)
        return separator, [(separator, port) for port in range(sources or channels)]

    def fit(self, channels: np.ndarray) -> Fit:
        """What SourceSeparation finds, without scikit-learn, whose import takes longer than most fits."""
        unmixing, mixing, mean, _, delays, *_ = _batch.separate(
            channels,
            sources=self.sources if isinstance(self.sources, int) else 0,
            count=self.sources == "auto",
            method=self.method,
            solver="auto",
            lags=[],
            shape=[],
            blocks=0,
            groups=None,
            align=bool(self.align),
            threads=1,
        )
        if not len(unmixing):
            raise ValueError(
                "no source stands out from its noise; leave out --sources auto to separate it anyway"
            )
        # Each source gets the level and the unit that it has in the channel that hears it best.
        levels = np.abs(mixing).max(axis=0)
        return Fit(unmixing * levels[:, np.newaxis], mixing / levels, mean, np.array(delays))


def _given(**settings: object) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}
