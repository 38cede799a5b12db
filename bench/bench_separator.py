"""The separator blocks beside the stock block that only applies a matrix."""

from functools import partial

import numpy as np
from flowgraphs import block_rates
from gnuradio import blocks, sparsefusion
from gnuradio.sparsefusion.simulation import scenes
from measure import table


def beside_stock(name: str, received: np.ndarray, sources: int) -> list[object]:
    """The stock block is given the easier job: a row per source, where ours has a port per channel."""
    channels = len(received)
    is_complex = np.iscomplexobj(received)
    ours = sparsefusion.separator_cc if is_complex else sparsefusion.separator_ff
    stock = blocks.multiply_matrix_cc if is_complex else blocks.multiply_matrix_ff
    weights = received[:, :channels].T
    rates = block_rates(
        received,
        80_000_000 // channels,
        partial(ours, channels),
        partial(stock, weights.tolist()),
        partial(stock, weights[:sources].tolist()),
    )
    return [name, channels, *rates, rates[0] / rates[1], rates[0] / rates[2]]


def run() -> None:
    rng = np.random.default_rng(0)
    waves = scenes.three_kinds(rng)

    def scene(channels: int, **faults: float) -> np.ndarray:
        return scenes.receive(rng, waves[:channels], channels, **faults).received

    def rows():
        for channels in 2, 4, 5, 8, 16:
            yield beside_stock("steady", scene(channels), min(channels, 3))
        yield beside_stock("moving", scene(4, turns=0.25), 3)
        yield beside_stock("skewed", scene(5, skew=1.5), 3)

    header = ["Scene", "Channels", "Ours, MS/s", "Stock, square", "Stock, a row per source", "Ratio", "Ratio"]
    table("separator_cc", header, rows())
