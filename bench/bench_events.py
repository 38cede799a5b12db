"""The event blocks at 2.4 MS/s, as multiples of real time on one core."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from flowgraphs import Maker, block_rates
from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation import transmitters
from measure import table

RATE = 2.4e6
SECONDS = 1.0
LENGTH = round(RATE * SECONDS)

Rng = np.random.Generator


def thousand_examples(rng: Rng) -> sparsefusion.Classifier:
    """Forty recordings' features, each given to 25 examples with a little jitter."""
    model = sparsefusion.signal_model(250e3)
    for name, device in transmitters.DEVICES.items():
        for recording in range(5):
            heard = transmitters.heard(rng, device(rng, 250e3), 250e3, 20)
            features = sparsefusion.signal_examples(heard, 250e3)[0]
            model.learn(features + rng.normal(0, 0.003, (25, len(features))), name, f"{name} {recording}")
    return sparsefusion.Classifier(model)


def busy_band(rng: Rng) -> np.ndarray:
    """Every simulated device twice a second, each time on a frequency of its own."""
    band = transmitters.noise(rng, LENGTH, -20)
    offsets = rng.permutation(np.linspace(-1.05e6, 1.05e6, 16))
    for device, offset in zip([*transmitters.DEVICES.values()] * 2, offsets, strict=True):
        wave = transmitters.tuned(rng, device(rng, RATE), RATE, offset) * rng.uniform(0.3, 1)
        start = rng.integers(LENGTH - len(wave))
        band[start : start + len(wave)] += wave
    return band


def separated(rng: Rng) -> list[np.ndarray]:
    """A separator's five ports: three continuous signals, and two idle."""
    waves = (transmitters.CONTINUOUS[kind](rng, RATE, SECONDS) for kind in ("QPSK", "FM", "OFDM"))
    live = [transmitters.heard(rng, wave, RATE, 20, margin_s=0) for wave in waves]
    return live + [np.zeros(LENGTH, np.complex64)] * 2


def times_real_time(make: Maker, streams: Sequence[np.ndarray]) -> float:
    [rate] = block_rates(np.array(streams), 4 * LENGTH, make)
    return rate * 1e6 / RATE


def run() -> None:
    rng = np.random.default_rng(0)
    model = thousand_examples(rng)
    busy = [busy_band(rng)]
    one_port, five_ports = (partial(sparsefusion.signal_classifier, model, RATE, ports) for ports in (1, 5))
    cases = [
        ("signal_classifier, noise", one_port, [transmitters.noise(rng, LENGTH)]),
        ("signal_classifier, 16 transmissions a second", one_port, busy),
        ("signal_classifier, five ports, three continuous signals", five_ports, separated(rng)),
        ("event_detector, 16 transmissions a second", partial(sparsefusion.event_detector, RATE), busy),
    ]
    table(
        f"Events at 2.4 MS/s, with {len(model.model):,} examples",
        ["Work", "Times real time"],
        ([name, times_real_time(make, streams)] for name, make, streams in cases),
    )
