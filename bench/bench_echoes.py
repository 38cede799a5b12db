"""Separating through echoes, beside stock filters that only apply the result, and beside ILRMA."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from flowgraphs import BUFFER, block_rates
from gnuradio import blocks, gr, sparsefusion
from gnuradio import filter as filters
from gnuradio.sparsefusion.filters import fit_filters
from gnuradio.sparsefusion.simulation import echoes, scenes
from measure import as_peer, seconds, table

SAMPLES = 160_000_000  # over all channels, per run


class StockFilters(gr.hier_block2):  # type: ignore[misc]
    """An FFT Filter from each channel to each source, and an Add for each source."""

    def __init__(self, bank: np.ndarray) -> None:
        sources, channels, _ = bank.shape
        ports = (gr.io_signature(count, count, gr.sizeof_gr_complex) for count in (channels, sources))
        super().__init__("stock filters", *ports)
        for source, rows in enumerate(bank):
            total = blocks.add_cc()
            self.connect(total, (self, source))
            for channel, taps in enumerate(rows):
                one = filters.fft_filter_ccc(1, taps)
                one.set_min_output_buffer(0, BUFFER)
                self.connect((self, channel), one, (total, channel))


def streams() -> Iterator[list[object]]:
    rng = np.random.default_rng(0)
    for channels, sources in (2, 2), (4, 2), (4, 3), (8, 3):
        waves = [scenes.qpsk(rng, 2), scenes.qpsk(rng), scenes.fm(rng)][:sources]
        received = echoes.indoors(rng, waves, channels, 2, length=scenes.LENGTH).received
        fit = fit_filters(received.T[:16_384])
        assert fit is not None
        ours, stock = block_rates(
            received,
            SAMPLES // channels,
            partial(sparsefusion.separator_cc, channels),
            partial(StockFilters, fit.unmixing_filters),
        )
        yield [channels, sources, fit.unmixing_filters.shape[-1], ours, stock, f"{ours / stock:.1f}x"]


def separated(samples: np.ndarray) -> np.ndarray:
    fit = fit_filters(samples)
    assert fit is not None
    return fit.sources_of(samples).T


def rooms() -> Iterator[list[object]]:
    for count in 2, 4:
        scene = echoes.talkers(np.random.default_rng(0), count, count)
        ours = partial(separated, scene.received.T)
        results = {"fit_filters": (seconds(ours), ours())} | as_peer(
            "rooms.separate", scene.received.T.tolist()
        )
        for name, (time, outputs) in results.items():
            length = len(outputs[0])
            score = echoes.matched_db(np.array(outputs), scene.sources[:, :length], 4096).mean()
            yield [count, name, time, f"{time / results['fit_filters'][0]:.0f}x", score]


def run() -> None:
    header = "Channels", "Sources", "Taps", "Separator", "FFT Filters", "Lead"
    table("separator_cc in a steady scene with echoes (MS/s per channel)", header, streams())
    header = "Talkers and microphones", "Method", "Seconds", "Time over ours", "Voice over the rest (dB)"
    table("Ten seconds in a simulated room, at 16 kHz", header, rooms())
