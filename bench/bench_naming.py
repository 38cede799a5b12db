"""What naming adds to a scan, and how the starter model does on draws that it was not made from."""

from functools import partial

import numpy as np
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.simulation import modulations
from measure import seconds, table

DRAWS, TIMED = 100, 10


def scan_all(recordings: list[tuple[np.ndarray, float]], model: sf.Classifier | None) -> list[list]:
    return [sf.scan(samples, rate, model, signals=False) for samples, rate in recordings]


def case(kind: str) -> list[object]:
    rng, starter = np.random.default_rng(7), sf.Classifier(sf.open_model("common"))
    draws = [modulations.KINDS[kind](rng) for _ in range(DRAWS)]
    recordings = [(modulations.received(rng, sent, rng.uniform(12, 35)), sent.rate) for sent in draws]
    found = scan_all(recordings, starter)
    heard = [
        (sent, max(events, key=lambda event: event.duration * 10 ** (event.level / 10)))
        for sent, events in zip(draws, found, strict=True)
        if events
    ]
    named = np.mean([event.label == kind for _, event in heard])
    ratios = [(event.symbol_rate or 0) / sent.symbol_rate for sent, event in heard if sent.symbol_rate]
    rates = f"{np.mean(np.abs(np.subtract(ratios, 1)) < 0.03):.0%}" if ratios else ""
    return [kind, len(heard), f"{named:.0%}", rates]


def cost(kind: str) -> list[object]:
    rng = np.random.default_rng(7)
    sent = modulations.KINDS[kind](rng)
    samples = np.tile(modulations.received(rng, sent, 25), TIMED)
    count = len(sf.scan(samples, sent.rate, signals=False))
    named, bare = (
        seconds(partial(scan_all, [(samples, sent.rate)], model), 0.2)
        for model in (sf.Classifier(sf.open_model("")), None)
    )
    return [kind, len(sent.wave), (named - bare) / count * 1e6]


def run() -> None:
    table(
        "The starter model, at 12 to 35 dB",
        ("kind", "heard", "named", "symbol rate within 3%"),
        map(case, modulations.KINDS),
    )
    kinds = "narrow FM", "FSK", "QAM", "OFDM", "LoRa", "on-off keying"
    table("What naming adds to a scan", ("kind", "samples sent", "µs per event"), map(cost, kinds))
