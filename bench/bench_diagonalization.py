"""joint_diagonalize beside its peers, and each solver on other sizes and on complex matrices."""

from collections.abc import Iterator

import numpy as np
from gnuradio import sparsefusion as sf
from measure import as_peer, seconds, table
from r_jade import r_jade
from separation_problems import MATRICES, covariances

SIZES = 4, 8, 16, 32, 64
SOLVERS = "jacobi", "gradient", "pham", "acdc", "ffdiag"


def error_of(unmixing: np.ndarray, mixing: np.ndarray) -> float:
    """The Amari index with every source at one level, since each solver scales rows its own way."""
    return sf.amari_index(unmixing / np.abs(unmixing @ mixing).max(axis=1, keepdims=True), mixing)


def beside_peers(size: int, unitary: bool) -> list[object]:
    matrices, mixing = covariances(size, unitary)
    peers = as_peer("separation.diagonalize", size, unitary)
    if unitary:
        peers |= r_jade("frjd", matrices)
    name, (time, unmixing) = min(peers.items(), key=lambda peer: peer[1][0])
    ours = seconds(lambda: sf.joint_diagonalize(matrices), 0.2)
    errors = (error_of(found, mixing) for found in (sf.joint_diagonalize(matrices).diagonalizer, unmixing))
    return [size, ours * 1e6, name, time * 1e6, f"{time / ours:.1f}x", *errors]


def over_draws(solver: str) -> list[object]:
    """One draw says little of so small a difference as that between two good solvers."""

    def mean_error(size: int) -> float:
        draws = (covariances(size, True, draw=draw) for draw in range(50))
        errors = [
            error_of(sf.joint_diagonalize(matrices, solver).diagonalizer, mixing)
            for matrices, mixing in draws
        ]
        return float(np.mean(errors))

    return [solver, *map(mean_error, SIZES)]


def each_solver() -> Iterator[list[object]]:
    for size, count, complex_ in [
        (3, 20, False),
        (7, 20, False),
        (7, 200, False),
        (7, 20, True),
        (33, 20, False),
        (33, 200, False),
        (33, 20, True),
        (128, 20, False),
    ]:
        matrices, _ = covariances(size, True, complex_, count)
        times = [seconds(lambda m=matrices, s=solver: sf.joint_diagonalize(m, s), 0.05) for solver in SOLVERS]
        times.append(seconds(lambda m=matrices: sf.joint_block_diagonalize(m), 0.05))
        yield [size, count, "complex" if complex_ else "real", *(np.array(times) * 1e3)]


def run() -> None:
    header = "size", "ours", "fastest peer", "its time", "lead", "our Amari index", "its Amari index"
    for unitary in True, False:
        title = f"joint_diagonalize, {MATRICES} covariances, {'unitary' if unitary else 'any'} mixing (µs)"
        table(title, header, (beside_peers(size, unitary) for size in SIZES))
    table(
        "Mean Amari index over 50 unitary mixings; jacobi is frjd's algorithm",
        ("size", *map(str, SIZES)),
        map(over_draws, ("auto", "jacobi")),
    )
    table("Each solver (ms)", ("size", "matrices", "type", *SOLVERS, "blocks"), each_solver())
