"""The matrices and mixtures that we and the peers are both given, each made from a seed."""

from collections.abc import Callable

import numpy as np
from scipy import signal

MATRICES = 20
LAGS = 12

Rng = np.random.Generator


def gaussian(rng: Rng, complex_: bool, *shape: int) -> np.ndarray:
    return (
        rng.standard_normal(shape) + 1j * rng.standard_normal(shape)
        if complex_
        else rng.standard_normal(shape)
    )


def covariances(
    size: int, unitary: bool, complex_: bool = False, count: int = MATRICES, draw: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Sample covariances of sources whose powers change, from 100 samples per source, and the mixing."""
    rng = np.random.default_rng(size + 1000 * draw)
    mixing = gaussian(rng, complex_, size, size)
    if unitary:
        mixing = np.linalg.qr(mixing)[0]
    # Bartlett's factor of a Wishart matrix stands in for the samples.
    samples = 100 * size
    factors = np.tril(gaussian(rng, complex_, count, size, size), -1) / np.sqrt(1 + complex_)
    factors += np.sqrt(rng.chisquare(samples - np.arange(size), (count, size)))[..., None] * np.eye(size)
    factors *= rng.uniform(0.3, 2, (count, size, 1))
    factors = np.array([mixing @ factor for factor in factors])
    return np.array([factor @ factor.conj().T for factor in factors]) / samples, mixing


def coloured(drive: np.ndarray) -> np.ndarray:
    """Each row through a resonance of its own."""
    angles = np.linspace(0.15, 2.9, len(drive))
    return np.array(
        [signal.lfilter([1], [1, -1.6 * np.cos(a), 0.64], row) for a, row in zip(angles, drive, strict=True)]
    )


def changing(rng: Rng, count: int, samples: int) -> np.ndarray:
    levels = rng.uniform(0.2, 2, (count, -(-samples // 1000)))
    return rng.standard_normal((count, samples)) * np.repeat(levels, 1000, axis=1)[:, :samples]


def chirps(rng: Rng, count: int, samples: int) -> np.ndarray:
    """Tones that wander through the band, and so seldom meet."""
    knots = np.linspace(0, samples, samples // 2000 + 2)
    paths = [np.interp(np.arange(samples), knots, rng.uniform(0.1, 3, len(knots))) for _ in range(count)]
    return np.sin(np.cumsum(paths, axis=1))


def one_of_each(rng: Rng, count: int, samples: int) -> np.ndarray:
    kinds = "Laplace", "uniform", "coloured Gaussian", "changing power"
    each = [SOURCES[kind](rng, -(-count // len(kinds)), samples) for kind in kinds]
    return np.stack(each, axis=1).reshape(-1, samples)[:count]


SOURCES: dict[str, Callable[[Rng, int, int], np.ndarray]] = {
    "Laplace": lambda rng, *shape: rng.laplace(size=shape),
    "uniform": lambda rng, *shape: rng.uniform(-1, 1, shape),
    "logistic": lambda rng, *shape: rng.logistic(size=shape),
    "skewed": lambda rng, *shape: rng.exponential(size=shape),
    "coloured Gaussian": lambda rng, *shape: coloured(rng.standard_normal(shape)),
    "coloured Laplace": lambda rng, *shape: coloured(rng.laplace(size=shape)),
    "changing power": changing,
    "wandering tones": chirps,
    "mixed kinds": one_of_each,
}


def mixture(
    kind: str, channels: int, samples: int, seed: int = 0, complex_: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Single-precision channels with a row per sample, and their mixing."""
    rng = np.random.default_rng(seed)
    sources = SOURCES[kind](rng, channels, samples)
    if complex_:
        sources = sources + 1j * SOURCES[kind](rng, channels, samples)
    sources /= sources.std(axis=1, keepdims=True)
    mixing = gaussian(rng, complex_, channels, channels)
    return np.ascontiguousarray((mixing @ sources).T, np.complex64 if complex_ else np.float32), mixing
