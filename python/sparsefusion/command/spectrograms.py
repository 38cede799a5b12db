"""Spectrograms of a flowgraph's streams, made by GNU Radio's own blocks as the samples pass."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from gnuradio import blocks, fft

from ..recordings import Recording
from .flowgraph import Flowgraph, Port
from .tuning import Tuning

COLUMNS = 600  # up to twice as many
MOST_STREAMS = 16


@dataclass(frozen=True)
class Spectrogram:
    name: str
    power: np.ndarray  # a row per frequency, from the lowest
    duration: float  # seconds, or samples if the rate is not known
    rate: float | None


class SpectrogramTaps:
    """Every sample counts, so that a short burst shows in a long recording."""

    def __init__(
        self, graph: Flowgraph, ports: Sequence[Port], names: Sequence[str], bins: int = 256
    ) -> None:
        self._bins = bins if graph.length >= 128 * bins else 64
        self._frames = max(1, graph.length // self._bins // COLUMNS)
        self._rate = graph.tuned.rate
        self._sinks = [(name, blocks.vector_sink_f(self._bins)) for name in names[:MOST_STREAMS]]
        for port, (_, sink) in zip(ports, self._sinks, strict=False):
            graph.top.connect(
                port,
                blocks.stream_to_vector(graph.dtype.itemsize, self._bins),
                fft.fft_vcc(self._bins, True, fft.window.blackmanharris(self._bins), True),
                blocks.complex_to_mag_squared(self._bins),
                blocks.integrate_ff(self._frames, self._bins),
                sink,
            )

    def spectrograms(self) -> list[Spectrogram]:
        """After the run. Idle ports are left out."""
        powers = [(name, np.nan_to_num(sink.data()).reshape(-1, self._bins).T) for name, sink in self._sinks]
        return [
            Spectrogram(name, power, power.size * self._frames / (self._rate or 1), self._rate)
            for name, power in powers
            if power.any()
        ]


def spectrograms_of(recording: Recording, tuning: Tuning, bins: int = 256) -> list[Spectrogram]:
    graph = Flowgraph(recording.pick(range(min(len(recording.channels), MOST_STREAMS))), tuning)
    taps = SpectrogramTaps(graph, graph.channels, recording.channels, bins)
    graph.run()
    return taps.spectrograms()
