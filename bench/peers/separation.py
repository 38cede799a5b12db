"""Joint diagonalization and separation as the peers do them.

Most functions return, by peer, the seconds that it took and the unmixing matrix as lists.
"""

import warnings
from collections.abc import Callable

import numpy as np
from measure import seconds
from pyriemann.geometry.ajd import uwedge
from qndiag import qndiag
from separation_problems import LAGS, covariances, mixture
from sklearn.decomposition import FastICA

Timed = dict[str, tuple[float, list[list[float]]]]


def timed(ways: dict[str, Callable[[], np.ndarray]]) -> Timed:
    warnings.simplefilter("ignore")
    return {name: (seconds(way, 0.2), way().tolist()) for name, way in ways.items()}


def diagonalize(size: int, unitary: bool) -> Timed:
    matrices, _ = covariances(size, unitary)
    return timed({"qndiag": lambda: qndiag(matrices)[0], "uwedge": lambda: uwedge(matrices)[0]})


def covariance_and_lagged(samples: np.ndarray, lags: int) -> tuple[np.ndarray, np.ndarray]:
    """In single precision, on BLAS."""
    count = len(samples)
    centred = samples - np.ones(count, samples.dtype) @ samples / count
    conjugate = centred.conj()  # no copy, if they are real
    lagged = [centred[lag:].T @ conjugate[:-lag] / (count - lag) for lag in range(1, lags + 1)]
    return centred.T @ conjugate / count, np.array(lagged)


def numpy_sobi(samples: np.ndarray, diagonalizer: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Only the small matrices are whitened."""
    covariance, lagged = covariance_and_lagged(samples, LAGS)
    values, vectors = np.linalg.eigh(covariance.astype(float))
    whitener = (vectors / np.sqrt(values)).T
    lagged = whitener @ (lagged + lagged.transpose(0, 2, 1)) @ whitener.T
    return diagonalizer(np.concatenate([np.eye(len(values))[None], lagged])) @ whitener


def sobi(kind: str, channels: int, count: int) -> Timed:
    samples, _ = mixture(kind, channels, count)
    return timed({"NumPy": lambda: numpy_sobi(samples, lambda matrices: uwedge(matrices)[0])})


def sobi_products(channels: int, count: int, lags: int, complex_: bool) -> float:
    samples, _ = mixture("coloured Gaussian", channels, count, complex_=complex_)
    return seconds(lambda: covariance_and_lagged(samples, lags), 0.1)


def fastica_unmixing(samples: np.ndarray, whiten_solver: str = "svd") -> np.ndarray:
    return FastICA(random_state=0, whiten_solver=whiten_solver).fit(samples).components_


def fastica(kind: str, channels: int, count: int) -> Timed:
    samples, _ = mixture(kind, channels, count)
    return timed({"FastICA": lambda: fastica_unmixing(samples, "eigh")})


def fastica_draws(
    kinds: list[str], channels: int, count: int, draws: int
) -> dict[str, list[list[list[float]]]]:
    warnings.simplefilter("ignore")
    return {
        kind: [fastica_unmixing(mixture(kind, channels, count, seed)[0]).tolist() for seed in range(draws)]
        for kind in kinds
    }
