"""Planted pursuit problems, which the peers' environment makes for itself from the same seed."""

import numpy as np

SPARSITY = 10


def planted(
    size: int, atoms: int, views: int, count: int, dtype: type = np.float32, one_dictionary: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unit atoms (views, atoms, size), events 20 dB above noise (views, count, size), and supports."""
    rng = np.random.default_rng(size + atoms)

    def gaussian(*shape: int) -> np.ndarray:
        values = rng.standard_normal(shape, np.float32)
        if np.issubdtype(dtype, np.complexfloating):
            values = (values + 1j * rng.standard_normal(shape, np.float32)) / np.sqrt(2)
        return values.astype(dtype, copy=False)

    dictionaries = gaussian(views, atoms, size)
    dictionaries /= np.linalg.norm(dictionaries, axis=2, keepdims=True)
    if one_dictionary:
        dictionaries[1:] = dictionaries[0]
    support = np.array([rng.choice(atoms, SPARSITY, replace=False) for _ in range(count)])
    events = (gaussian(views, count, 1, SPARSITY) @ dictionaries[:, support])[:, :, 0]
    events += 0.1 * (SPARSITY / size) ** 0.5 * gaussian(views, count, size)
    return dictionaries, np.ascontiguousarray(events), support


def recovered(found: np.ndarray, truth: np.ndarray) -> float:
    """The share of the planted atoms that were chosen."""
    return float((found[:, :, None] == truth[:, None, :]).any(axis=1).mean())
