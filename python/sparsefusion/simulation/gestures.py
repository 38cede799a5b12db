"""Raw series of a worn sensor's axes, as gestures make them."""

import numpy as np

from .transmitters import Rng


def gesture(rng: Rng, kind: int, sensors: int = 3, length: int = 100, noise: float = 0.5) -> np.ndarray:
    """(sensors, length). A kind has its own swings; each time they come sooner, slower or larger."""
    style = np.random.default_rng(kind)
    rates, phases, sizes = style.uniform(0.01, 0.12, (sensors, 3)), *style.random((2, sensors, 3))
    time = (np.arange(length) + rng.uniform(-20, 20)) * rng.uniform(0.93, 1.07)
    swings = sizes[..., None] * np.sin(2 * np.pi * (rates[..., None] * time + phases[..., None]))
    return rng.uniform(0.7, 1.4) * swings.sum(axis=1) + rng.normal(0, noise, (sensors, length))
