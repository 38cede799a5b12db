"""The separator blocks beside the stock block that only applies a matrix."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from flowgraphs import block_rates
from gnuradio import blocks, sparsefusion
from gnuradio.sparsefusion.simulation import fading, scenes
from measure import table

SAMPLES = 160_000_000  # over all channels, per run

rng = np.random.default_rng(0)
waves = scenes.three_kinds(rng)


def scene(channels: int, **faults: float) -> np.ndarray:
    return scenes.receive(rng, waves[:channels], channels, **faults).received


def real_scene(channels: int) -> np.ndarray:
    mixture = rng.standard_normal((channels, 3)) @ np.real(waves)
    return (mixture + 0.1 * rng.standard_normal(mixture.shape)).astype(np.float32)


def bursts(channels: int) -> np.ndarray:
    """Each source is on the air for a third of the time, so that nearly every window differs."""
    keyed = [wave * np.repeat(rng.random(scenes.LENGTH // 5000) < 1 / 3, 5000) for wave in waves]
    return scenes.receive(rng, keyed, channels).received


def faded(name: str) -> np.ndarray:
    """Forwards and then backwards, so that the channel does not jump where the loop closes."""
    received = fading.SCENES[name](rng, scenes.LENGTH).received
    return np.hstack([received, received[:, ::-1]])


def beside_stock(name: str, received: np.ndarray, shorter: int = 1, **settings: object) -> list[object]:
    """Both blocks have an output per channel."""
    channels, kind = len(received), "cc" if np.iscomplexobj(received) else "ff"
    ours, stock = block_rates(
        received,
        SAMPLES // channels // shorter,
        partial(getattr(sparsefusion, f"separator_{kind}"), channels, **settings),
        partial(getattr(blocks, f"multiply_matrix_{kind}"), received[:, :channels].tolist()),
    )
    return [name, channels, ours, stock, f"{ours / stock:.1f}x"]


def other_cases() -> Iterator[list[object]]:
    for channels in 3, 7, 33:
        yield beside_stock("steady", scene(channels), 2)
    for channels in 4, 33:
        yield beside_stock("steady, real", real_scene(channels), 2)
    yield beside_stock("steady, window of 163,840", scene(4), 2, window=163_840)


def cases_at_defaults() -> Iterator[list[object]]:
    for channels in 2, 4, 5, 8, 16:
        yield beside_stock("steady", scene(channels))
    yield beside_stock("skewed channels", scene(5, skew=1.5), 2)
    yield beside_stock("moving", scene(4, turns=0.25), 4)
    for name in "two fading", "deep fades":
        yield beside_stock(name, faded(name), 8)
    yield beside_stock("bursts", bursts(5), 4)


def every_window() -> Iterator[list[object]]:
    moving = scene(4, turns=0.25)
    for method in "auto", "amuse", "sobi", "fobi", "jade", "nonstationary", "sparse":
        makers = (
            partial(block, 4, method=method)
            for block in (sparsefusion.separator_cc, sparsefusion.covariance_cc)
        )
        yield [method, *block_rates(moving, SAMPLES // 40, *makers)]


def run() -> None:
    header = "Scene", "Channels", "Separator", "Multiply by Matrix", "Lead"
    table("separator_cc at its defaults, with equal buffers (MS/s per channel)", header, cases_at_defaults())
    table("Other sizes (MS/s per channel)", header, other_cases())
    header = "Method", "separator_cc", "covariance_cc"
    table("Each method on 4 moving channels, solving every window (MS/s)", header, every_window())
