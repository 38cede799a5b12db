"""SompClassifier and the somp_classifier block, beside scikit-learn's support vector machine."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from gnuradio import blocks, gr
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.estimators import SompClassifier
from measure import as_peer, seconds, table

EVENTS = 960
CASES = [
    (30, 4, 64, np.float32),
    (1000, 4, 64, np.float32),
    (1000, 4, 64, np.complex64),
    (333, 7, 33, np.float32),
    (333, 7, 33, np.complex64),
    (1000, 4, 640, np.float32),
    (10_000, 4, 64, np.float32),
]


def clouds(count: int, views: int, size: int, dtype: type) -> tuple[np.ndarray, np.ndarray]:
    """Ten classes that overlap, so that choosing the settings takes every step."""
    rng = np.random.default_rng(0)
    floats = size * np.dtype(dtype).itemsize // 4
    centres, labels = rng.normal(size=(10, views, floats)), np.arange(count) % 10
    noise = 0.8 * (views * size) ** 0.25 * rng.normal(size=(count, views, floats))
    return (centres[labels] + noise).astype(np.float32).view(dtype), labels


def block_seconds(classifier: sf.Classifier, events: np.ndarray) -> float:
    """Per event, for a whole flowgraph."""
    graph, block = gr.top_block(), sf.somp_classifier(classifier)
    source = blocks.vector_source_c if np.iscomplexobj(events) else blocks.vector_source_f
    for port in range(events.shape[1]):
        graph.connect(source(events[:, port].ravel().tolist(), vlen=events.shape[2]), (block, port))
    start = time.process_time()
    graph.run()
    return (time.process_time() - start) / len(events)


def case(examples: int, views: int, size: int, dtype: type) -> list[object]:
    X, y = clouds(examples + EVENTS, views, size, dtype)
    new, truth, X, y = X[examples:], y[examples:], X[:examples], y[:examples]
    fitted = SompClassifier()
    fit = seconds(lambda: fitted.fit(X, y), 0)
    batch = seconds(lambda: fitted.predict(new), 0) / EVENTS
    alone = seconds(lambda: fitted.predict(new[:1]), 0.05)
    with tempfile.TemporaryDirectory() as folder:
        fitted.save(Path(folder) / "model")
        block = block_seconds(sf.Classifier(sf.Model.load(Path(folder) / "model")), new)
    rows = [part.view(np.float32).reshape(len(part), -1) for part in (X, new)]
    peer_fit, peer_batch, peer_score = as_peer("classifiers.svm", rows[0], y, rows[1], truth)
    return [
        f"{examples} in {views} views of {size}, {dtype.__name__}",
        *(fit * 1e3, peer_fit * 1e3, batch * 1e6, peer_batch * 1e6, alone * 1e6, block * 1e6),
        f"{fitted.score(new, truth):.0%}, {peer_score:.0%}",
    ]


def with_threads() -> Iterator[list[object]]:
    X, y = clouds(11_000, 4, 64, np.float32)
    fitted = SompClassifier().fit(X[:1000], y[:1000])
    alone = fitted.decision_function(X[1000:])
    for threads in sorted({1, os.cpu_count() or 1}):
        start = time.perf_counter()
        decisions = fitted.set_params(threads=threads).decision_function(X[1000:])
        yield [threads, (time.perf_counter() - start) / len(alone) * 1e6, np.array_equal(decisions, alone)]


def run() -> None:
    gr.logging().set_default_level(gr.log_levels.err)  # odd vector sizes draw a warning per buffer
    header = "examples", "fit (ms)", "SVM", "batch (µs per event)", "SVM", "alone (µs)", "block (µs)"
    table("SompClassifier at its defaults", (*header, "named: ours, SVM"), (case(*each) for each in CASES))
    table("SompClassifier on threads", ("threads", "µs per event, by the clock", "identical"), with_threads())
