"""SompClassifier(series=True) beside aeon's MiniRocket with a ridge classifier."""

import numpy as np
from gnuradio.sparsefusion.estimators import SompClassifier
from gnuradio.sparsefusion.simulation.gestures import gesture
from measure import as_peer, seconds, table

EVENTS, KINDS = 200, 10
CASES = [(30, 3, 100), (150, 6, 30), (200, 24, 50), (100, 1, 1000), (1000, 3, 100)]


def case(examples: int, sensors: int, length: int) -> list[object]:
    rng, kinds = np.random.default_rng(0), np.arange(examples + EVENTS) % KINDS
    noise = 0.2 * (sensors * length) ** 0.35  # so that none is named without fault
    series = np.array([gesture(rng, kind, sensors, length, noise) for kind in kinds], np.float32)
    X, y, new, truth = series[:examples], kinds[:examples], series[examples:], kinds[examples:]
    fitted = SompClassifier(series=True)
    fit, batch = seconds(lambda: fitted.fit(X, y), 0.1), seconds(lambda: fitted.predict(new), 0.1) / EVENTS
    peer_fit, peer_batch, peer_score = as_peer("classifiers.minirocket", X, y, new, truth)
    return [
        f"{examples}, {sensors}, {length}",
        *(fit * 1e3, peer_fit * 1e3, f"{peer_fit / fit:.1f}x"),
        *(batch * 1e6, peer_batch * 1e6, f"{peer_batch / batch:.1f}x"),
        f"{fitted.score(new, truth):.1%}, {peer_score:.1%}",
    ]


def run() -> None:
    header = "examples, sensors, length", "fit (ms)", "MiniRocket", "lead", "predict (µs per event)"
    table("Raw series", (*header, "MiniRocket", "lead", "named: ours, MiniRocket"), (case(*c) for c in CASES))
