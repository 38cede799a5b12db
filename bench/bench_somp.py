"""MultitaskSomp beside SPAMS and NumPy, and on its other paths."""

import os
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from gnuradio import sparsefusion as sf
from measure import as_peer, seconds, table
from somp_problems import SPARSITY, planted, recovered

SHAPES = (64, 256, 3), (128, 1024, 4), (256, 4096, 4)
BATCH = 256
Shape = tuple[int, int, int]


def beside_peers(shape: Shape, singly: bool) -> list[object]:
    atoms, events, truth = planted(*shape, BATCH)
    somp = sf.MultitaskSomp(atoms, SPARSITY)
    calls = [list(events[:, n : n + 1]) for n in range(BATCH)] if singly else [list(events)]
    ours = seconds(lambda: [somp.encode(views) for views in calls]) / BATCH
    peers = as_peer("somp.single_events" if singly else "somp.batches", shape, BATCH)
    (numpy, numpy_found), (spams, _) = peers["NumPy"], peers["SPAMS"]
    found = f"{recovered(somp.encode(events).support, truth):.1%}, {numpy_found:.1%}"
    return [shape, ours * 1e6, numpy * 1e6, spams * 1e6, f"{min(numpy, spams) / ours:.1f}x", found]


def other_path(name: str, shape: Shape, dtype: type = np.float32, **options: Any) -> list[object]:
    count = BATCH if shape[1] < 5000 else 24
    atoms, events, _ = planted(*shape, count, dtype)
    start = time.process_time()
    somp = sf.MultitaskSomp(atoms, SPARSITY, **options)
    making = time.process_time() - start
    batch = seconds(lambda: somp.encode(events), 0.1) / count
    return [name, shape, making * 1e3, batch * 1e6, seconds(lambda: somp.encode(events[:, 0]), 0.1) * 1e6]


def other_paths() -> Iterator[list[object]]:
    usual = SHAPES[1]
    for dtype in np.float32, np.float64, np.complex64, np.complex128:
        yield other_path(dtype.__name__, usual, dtype)
    for p in 2, 3, np.inf:
        yield other_path(f"p = {p}", usual, p=p)
    yield other_path("no Gram matrices", usual, gram_bytes=0)
    yield other_path("cross", usual, rule="cross")
    yield other_path("cross, p = 2", usual, rule="cross", p=2)
    for shape in (33, 257, 3), (127, 1031, 7), (1280, 1024, 4), (128, 10_240, 4), (128, 100_000, 4):
        yield other_path("float32", shape)


def with_threads() -> Iterator[list[object]]:
    atoms, events, _ = planted(*SHAPES[1], 4096)
    somp = sf.MultitaskSomp(atoms, SPARSITY)
    alone = somp.encode(events)
    for threads in sorted({1, os.cpu_count() or 1}):
        start = time.perf_counter()
        code = somp.encode(events, threads)
        elapsed = time.perf_counter() - start
        yield [threads, elapsed / 4096 * 1e6, np.array_equal(code.coefficients, alone.coefficients)]


def run() -> None:
    header = "(size, atoms, views)", "ours", "NumPy", "SPAMS", "lead", "planted atoms found: ours, NumPy"
    for work, singly in (f"batches of {BATCH}", False), ("one event per call", True):
        title = f"MultitaskSomp, K = {SPARSITY}, float32, {work} (µs per event)"
        table(title, header, (beside_peers(shape, singly) for shape in SHAPES))
    header = "case", "(size, atoms, views)", "set-up (ms)", "in a batch (µs)", "alone (µs)"
    table("MultitaskSomp's other paths", header, other_paths())
    table("MultitaskSomp on threads", ("threads", "µs per event, by the clock", "identical"), with_threads())
