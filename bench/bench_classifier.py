"""SompClassifier and the somp_classifier block, beside scikit-learn's support vector machine."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from gnuradio import blocks, gr
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.estimators import SompClassifier
from measure import as_peer, seconds, table

EVENTS = 960


class Clouds(NamedTuple):
    """Classes that overlap, so that no setting names every example."""

    examples: int
    views: int
    size: int
    dtype: type = np.float32
    classes: int = 10
    noise: float = 0.8
    parts: int = 1
    """The centres in each class."""

    def draw(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng(0)
        shape = self.views, self.size * np.dtype(self.dtype).itemsize // 4
        centres, kinds = rng.normal(size=(self.classes * self.parts, *shape)), np.arange(count)
        noise = self.noise * (self.views * self.size) ** 0.25 * rng.normal(size=(count, *shape))
        return (centres[kinds % len(centres)] + noise).astype(np.float32).view(
            self.dtype
        ), kinds % self.classes

    def __str__(self) -> str:
        views = f"{self.examples} in {self.views} views of {self.size}, {self.dtype.__name__}"
        return f"{views}, {self.classes} classes" + (f" of {self.parts} parts" if self.parts > 1 else "")


IN_PARTS = Clouds(900, 4, 40, classes=6, noise=0.6, parts=4)
CASES = [
    Clouds(30, 4, 64),
    Clouds(1000, 4, 64),
    Clouds(1000, 4, 64, np.complex64),
    Clouds(333, 7, 33),
    Clouds(333, 7, 33, np.complex64),
    Clouds(1000, 4, 640),
    Clouds(10_000, 4, 64),
    Clouds(600, 2, 50, classes=2, noise=1.3),
    Clouds(2000, 5, 24, classes=40),
    IN_PARTS,
    Clouds(400, 3, 20, classes=4, noise=0.5, parts=8),
]


def block_seconds(classifier: sf.Classifier, events: np.ndarray) -> float:
    """Per event, for a whole flowgraph."""
    graph, block = gr.top_block(), sf.somp_classifier(classifier)
    source = blocks.vector_source_c if np.iscomplexobj(events) else blocks.vector_source_f
    for port in range(events.shape[1]):
        graph.connect(source(events[:, port].ravel().tolist(), vlen=events.shape[2]), (block, port))
    start = time.process_time()
    graph.run()
    return (time.process_time() - start) / len(events)


def case(clouds: Clouds) -> list[object]:
    examples = clouds.examples
    X, y = clouds.draw(examples + EVENTS)
    new, truth, X, y = X[examples:], y[examples:], X[:examples], y[:examples]
    fitted = SompClassifier()
    fit = seconds(lambda: fitted.fit(X, y), 0.1)
    batch = seconds(lambda: fitted.predict(new), 0.1) / EVENTS
    alone = seconds(lambda: fitted.predict(new[:1]), 0.05)
    with tempfile.TemporaryDirectory() as folder:
        fitted.save(Path(folder) / "model")
        block = block_seconds(sf.Classifier(sf.Model.load(Path(folder) / "model")), new)
    rows = [part.view(np.float32).reshape(len(part), -1) for part in (X, new)]
    peer_fit, peer_batch, peer_score = as_peer("classifiers.svm", rows[0], y, rows[1], truth)
    return [
        clouds,
        f"{fitted.kernel_}, {fitted.sparsity_}",
        *(fit * 1e3, peer_fit * 1e3, f"{peer_fit / fit:.1f}x"),
        *(batch * 1e6, peer_batch * 1e6, f"{peer_batch / batch:.1f}x"),
        *(alone * 1e6, block * 1e6),
        f"{fitted.score(new, truth):.1%}, {peer_score:.1%}",
    ]


def with_threads() -> Iterator[list[object]]:
    X, y = IN_PARTS.draw(11_000)
    fitted = SompClassifier().fit(X[:1000], y[:1000])
    alone = fitted.decision_function(X[1000:])
    for threads in sorted({1, os.cpu_count() or 1}):
        start = time.perf_counter()
        decisions = fitted.set_params(threads=threads).decision_function(X[1000:])
        yield [threads, (time.perf_counter() - start) / len(alone) * 1e6, np.array_equal(decisions, alone)]


def run() -> None:
    gr.logging().set_default_level(gr.log_levels.err)  # odd vector sizes draw a warning per buffer
    header = "examples", "kernel, sparsity", "fit (ms)", "SVM", "lead", "batch (µs per event)", "SVM", "lead"
    others = "alone (µs)", "block (µs)", "named: ours, SVM"
    table("SompClassifier at its defaults", (*header, *others), map(case, CASES))
    table("SompClassifier on threads", ("threads", "µs per event, by the clock", "identical"), with_threads())
