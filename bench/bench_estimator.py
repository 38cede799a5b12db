"""SourceSeparation beside its peers, and each method on other sizes, types and threads."""

import time
from collections.abc import Iterator
from itertools import starmap

import numpy as np
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.estimators import SourceSeparation
from measure import as_peer, seconds, table
from r_jade import r_jade
from separation_problems import LAGS, mixture

SAMPLES = 100_000
METHODS = "auto", "amuse", "sobi", "fobi", "jade", "nonstationary", "sparse"
OTHER_SOBI = [
    (7, SAMPLES, LAGS, True),
    (33, SAMPLES, LAGS, False),
    (33, SAMPLES, LAGS, True),
    (33, 10 * SAMPLES, LAGS, False),
    (64, SAMPLES, 100, False),
]


def beside_peer(method: str, kind: str, channels: int) -> list[object]:
    samples, mixing = mixture(kind, channels, SAMPLES)
    if method == "jade":
        peers = r_jade("JADE", samples)
    else:
        peers = as_peer(
            "separation.sobi" if method == "sobi" else "separation.fastica", kind, channels, SAMPLES
        )
    estimator = SourceSeparation(method=method, lags=LAGS if method == "sobi" else None)
    ours = seconds(lambda: estimator.fit(samples), 0.2)
    row = [method, kind, channels, ours * 1e3, sf.amari_index(estimator.components_, mixing)]
    for name, (theirs, unmixing) in peers.items():
        return [*row, name, theirs * 1e3, sf.amari_index(unmixing, mixing), f"{theirs / ours:.1f}x"]
    return [*row, "R is not installed", "", "", ""]


def other_sobi(channels: int, count: int, lags: int, complex_: bool) -> list[object]:
    samples, _ = mixture("coloured Gaussian", channels, count, complex_=complex_)
    theirs = as_peer("separation.sobi_products", channels, count, lags, complex_)
    ours = seconds(lambda: SourceSeparation(method="sobi", lags=lags).fit(samples), 0.1)
    return [channels, f"{count:,}", lags, samples.dtype, ours * 1e3, theirs * 1e3, f"{theirs / ours:.1f}x"]


def each_method() -> Iterator[list[object]]:
    for channels, count, dtype in [
        (3, 1000, "float32"),
        (3, SAMPLES, "float32"),
        (7, SAMPLES, "float32"),
        (7, 10 * SAMPLES, "float32"),
        (7, SAMPLES, "float64"),
        (7, SAMPLES, "complex64"),
        (7, SAMPLES, "complex128"),
        (33, SAMPLES, "float32"),
    ]:
        samples = mixture("coloured Laplace", channels, count, complex_="complex" in dtype)[0].astype(dtype)
        fits = [SourceSeparation(method=method) for method in METHODS]
        times = [seconds(lambda fit=fit, x=samples: fit.fit(x), 0.02) for fit in fits]
        times.append(seconds(lambda fit=fits[0], x=samples: fit.transform(x), 0.02))
        yield [channels, f"{count:,}", dtype, *(np.array(times) * 1e3)]


def with_threads() -> Iterator[list[object]]:
    samples, _ = mixture("coloured Laplace", 32, 5 * SAMPLES)
    alone = SourceSeparation().fit(samples).components_
    for threads in 1, 2:
        start = time.perf_counter()
        found = SourceSeparation(threads=threads).fit(samples).components_
        yield [threads, (time.perf_counter() - start) * 1e3, np.array_equal(found, alone)]


def run() -> None:
    work = [
        ("sobi", "coloured Laplace"),
        ("auto", "coloured Laplace"),
        ("auto", "Laplace"),
        ("jade", "Laplace"),
    ]
    table(
        f"SourceSeparation.fit, {SAMPLES:,} float32 samples (ms)",
        (
            "method",
            "sources",
            "channels",
            "ours",
            "our Amari index",
            "peer",
            "its time",
            "its Amari index",
            "lead",
        ),
        (beside_peer(method, kind, channels) for method, kind in work for channels in (4, 8, 32)),
    )
    table(
        "sobi on other inputs, beside NumPy's products alone (ms)",
        ("channels", "samples", "lags", "type", "ours", "NumPy", "lead"),
        starmap(other_sobi, OTHER_SOBI),
    )
    table("Each method (ms)", ("channels", "samples", "type", *METHODS, "transform"), each_method())
    table(
        "32 channels of 500,000 samples on threads",
        ("threads", "ms, by the clock", "identical"),
        with_threads(),
    )
