"""Which method suits which signals: the table in docs/methods.md."""

from collections.abc import Iterator

import numpy as np
from bench_estimator import METHODS
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.estimators import SourceSeparation
from measure import as_peer, table
from separation_problems import SOURCES, mixture

CHANNELS, SAMPLES, DRAWS = 8, 20_000, 9


def rows() -> Iterator[list[object]]:
    peer = as_peer("separation.fastica_draws", list(SOURCES), CHANNELS, SAMPLES, DRAWS)
    for kind in SOURCES:
        errors = []
        for seed in range(DRAWS):
            samples, mixing = mixture(kind, CHANNELS, SAMPLES, seed)
            found = [SourceSeparation(method=method).fit(samples).components_ for method in METHODS]
            errors.append([sf.amari_index(unmixing, mixing) for unmixing in (*found, peer[kind][seed])])
        yield [kind, *(f"{error:.4f}" for error in np.median(errors, axis=0))]


def run() -> None:
    title = f"Amari index, {CHANNELS} sources, {SAMPLES:,} samples, median of {DRAWS} draws"
    table(title, ("sources", *METHODS, "FastICA"), rows())
