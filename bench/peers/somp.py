"""Multi-task SOMP as SPAMS and NumPy do it. Each function returns seconds per event, by peer."""

import numpy as np
import spams
from measure import seconds
from somp_problems import SPARSITY, planted, recovered


def numpy_batch(atoms: np.ndarray, grams: np.ndarray, events: np.ndarray) -> np.ndarray:
    """Gram rows and an inverse Cholesky factor, for all events and views at once. No residuals."""
    views, count, _ = events.shape
    start = events @ atoms.transpose(0, 2, 1)
    left = start.copy()
    scores = np.empty_like(start[0])
    rows = np.empty((views, count, SPARSITY - 1, start.shape[2]), start.dtype)
    inverse = np.zeros((views, count, SPARSITY, SPARSITY), start.dtype)
    coefficients = np.zeros((views, count, 1, SPARSITY), start.dtype)
    support = np.empty((count, SPARSITY), np.intp)
    each = np.arange(count)
    for k in range(SPARSITY):
        support[:, k] = best = np.abs(left, out=left).sum(axis=0, out=scores).argmax(axis=1)
        overlaps = inverse[..., :k, :k] @ grams[:, support[:, :k], best[:, None], None]
        scale = 1 / np.sqrt(1 - (overlaps * overlaps).sum(axis=2, keepdims=True))
        direction = inverse[..., k : k + 1, : k + 1]
        direction[..., :k] = -scale * (overlaps.transpose(0, 1, 3, 2) @ inverse[..., :k, :k])
        direction[..., k:] = scale
        step = direction @ start[:, each[:, None], support[:, : k + 1], None]
        coefficients[..., : k + 1] += step * direction
        if k + 1 < SPARSITY:
            rows[:, :, k] = grams[:, best]
            if k == 0:  # matmul leaves BLAS for a product this thin
                np.multiply(coefficients[..., 0, :1], rows[:, :, 0], out=left)
            else:
                np.matmul(coefficients[..., : k + 1], rows[:, :, : k + 1], out=left[:, :, None])
            np.subtract(start, left, out=left)
    return support


def numpy_single(atoms: np.ndarray, grams: np.ndarray, event: np.ndarray) -> list[int]:
    """The same with the fewest calls: orthogonalized Gram rows, and one solve at the end."""
    left = (atoms @ event[:, :, None])[:, :, 0]
    directions = np.empty((len(left), SPARSITY, left.shape[1]), left.dtype)
    steps = np.empty((len(left), SPARSITY, 1), left.dtype)
    support = []
    for k in range(SPARSITY):
        best = np.add.reduce(np.abs(left)).argmax()
        row = grams[:, best]
        if k == 1:
            row = row - directions[:, 0, best, None] * directions[:, 0]
        elif k:
            row = row - (directions[:, None, :k, best] @ directions[:, :k])[:, 0]
        scale = row[:, best, None] ** -0.5
        direction = np.multiply(row, scale, out=directions[:, k])
        left -= np.multiply(left[:, best, None], scale, out=steps[:, k]) * direction
        support.append(best)
    np.linalg.solve(directions[:, :, support], steps)
    return support


def batches(shape: tuple[int, int, int], count: int) -> dict[str, tuple[float, float | None]]:
    """Also returns the share of the planted atoms found, where the peer solves this problem."""
    atoms, events, truth = planted(*shape, count)
    grams = atoms @ atoms.transpose(0, 2, 1)

    def in_pieces(piece: int) -> np.ndarray:
        return np.vstack(
            [numpy_batch(atoms, grams, events[:, n : n + piece]) for n in range(0, count, piece)]
        )

    # Small pieces stay in cache and large ones repay the calls, so NumPy gets the best of them.
    fastest = min(seconds(lambda piece=piece: in_pieces(piece), 0.15) for piece in (16, 64, count))

    # SPAMS has one dictionary for all views, so it gets a problem of that kind and the same size.
    shared, signals, _ = planted(*shape, count, one_dictionary=True)
    columns = np.asfortranarray(signals.transpose(1, 0, 2).reshape(-1, shape[0]).T)
    groups = np.arange(0, columns.shape[1], shape[2], dtype=np.int32)
    somp = seconds(lambda: spams.somp(columns, shared[0].T, groups, L=SPARSITY, eps=0.0, numThreads=1))
    return {"NumPy": (fastest / count, recovered(in_pieces(count), truth)), "SPAMS": (somp / count, None)}


def single_events(shape: tuple[int, int, int], count: int) -> dict[str, tuple[float, float | None]]:
    atoms, events, truth = planted(*shape, count)
    grams = atoms @ atoms.transpose(0, 2, 1)
    singles = [np.ascontiguousarray(events[:, n]) for n in range(count)]

    def with_numpy() -> list[list[int]]:
        return [numpy_single(atoms, grams, event) for event in singles]

    def with_spams() -> None:
        for event in singles[:8]:
            for view, dictionary in zip(event, atoms, strict=True):
                spams.omp(view[:, None], dictionary.T, L=SPARSITY, numThreads=1)

    return {
        "NumPy": (seconds(with_numpy) / count, recovered(np.array(with_numpy()), truth)),
        "SPAMS": (seconds(with_spams) / 8, None),
    }
