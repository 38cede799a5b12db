"""Separating through echoes, beside stock filters that only apply the result, and beside ILRMA."""

from collections.abc import Callable, Iterator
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


KINDS: dict[str, Callable[[np.random.Generator], np.ndarray]] = {
    "FM": scenes.fm,
    "FSK": scenes.fsk,
    "QPSK": lambda rng: scenes.qpsk(rng, rng.choice([2, 4])),
    "BPSK": lambda rng: scenes.bpsk(rng, 4, -0.015),
    "4-ASK": lambda rng: scenes.linear(rng, [-3, -1, 1, 3], False, 4, 0.01),
    "16-QAM": lambda rng: scenes.qam16(rng, rng.choice([3, 8])),
    "on-off keying": lambda rng: scenes.pulses(rng, (0, 10, 20), 0.03),
    "sparse pulses": lambda rng: scenes.pulses(rng, (20, 40), -0.11),
    "noise": lambda rng: scenes.noise_like(rng, 0.5),
}
DISTORTION_SNR_DB = 25


def distortions(seed: int) -> Iterator[tuple[str, float, float]]:
    """For each of two signals: its kind, and its distortion in its output and at its best antenna."""
    rng = np.random.default_rng(seed)
    kinds, antennas = rng.choice(list(KINDS), 2, replace=False), rng.choice([3, 4])
    waves = [KINDS[kind](rng)[:16_384] for kind in kinds]
    gain = (0.056, 0.126, 0.316, None)[seed % 4]
    paths = [
        echoes.two_echoes(rng, antennas, gain) if gain else echoes.multipath(rng, antennas, 2) for _ in waves
    ]
    fit = fit_filters(echoes.receive(rng, waves, paths, DISTORTION_SNR_DB).received.T)
    if fit is None:
        return
    for kind, wave, path in zip(kinds, waves, paths, strict=True):
        alone = echoes.receive(rng, [wave], [path], np.inf).received
        output = max((fit.sources_of(alone.T) - fit.sources_of(0 * alone.T)).T, key=np.var)
        yield kind, echoes.distortion_db(output, wave), min(echoes.distortion_db(one, wave) for one in alone)


def distortion_by_kind() -> Iterator[list[object]]:
    found = [row for seed in range(1000, 1400) for row in distortions(seed)]
    for kind in KINDS:
        ours, antenna = np.array([row[1:] for row in found if row[0] == kind]).T
        worse = ours > antenna + 1
        above_noise = worse & (ours > -DISTORTION_SNR_DB)
        yield [kind, len(ours), np.median(ours), np.median(antenna), worse.sum(), above_noise.sum()]


def run() -> None:
    header = "Channels", "Sources", "Taps", "Separator", "FFT Filters", "Lead"
    table("separator_cc in a steady scene with echoes (MS/s per channel)", header, streams())
    header = "Talkers and microphones", "Method", "Seconds", "Time over ours", "Voice over the rest (dB)"
    table("Ten seconds in a simulated room, at 16 kHz", header, rooms())
    header = "Signal", "Outputs", "Median", "Best antenna", "Over 1 dB worse", "And above the noise"
    table("Distortion in fit_filters' outputs (dB)", header, distortion_by_kind())
