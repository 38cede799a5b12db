"""Close relatives among waveforms, symbol rates, the starter model, and models of the first release."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.simulation import modulations, transmitters

RATE = 250e3
RELEASED = Path(__file__).parents[2] / "fixtures" / "radio-views-1.model"


def chirps(rng, rate, seconds, chips):
    ramp = np.arange(4 * chips) / (4 * chips)
    shifts = np.r_[np.zeros(8), rng.random(round(seconds * rate / len(ramp)))]
    return np.exp(0.5j * np.pi * np.cumsum((ramp + shifts[:, None]) % 1 - 0.5))


def tones(rng, rate, seconds, count=2, each=20, deviation=0.05):
    symbols = rng.choice(np.linspace(-1, 1, count), round(seconds * rate / each))
    return np.exp(2j * np.pi * deviation * np.cumsum(np.repeat(symbols, each) / symbols.std()))


# Each with its samples per symbol. Neighbours differ in one thing only.
RELATIVES = {
    "SF7": (partial(chirps, chips=128), 512),
    "SF8": (partial(chirps, chips=256), 1024),
    "SF9": (partial(chirps, chips=512), 2048),
    "FSK": (tones, 20),
    "slower FSK": (partial(tones, each=24), 24),
    "wider FSK": (partial(tones, deviation=0.09), 20),
    "4-FSK": (partial(tones, count=4), 20),
    "BPSK": (transmitters.CONTINUOUS["BPSK"], 8),
    "QPSK": (transmitters.CONTINUOUS["QPSK"], 8),
    "16-QAM": (transmitters.CONTINUOUS["16-QAM"], 8),
    "OFDM": (transmitters.CONTINUOUS["OFDM"], 320),
}


def recording(rng, kind, seconds=0.06, snr_db=25):
    return transmitters.heard(rng, RELATIVES[kind][0](rng, RATE, seconds), RATE, snr_db)


def event_in(samples, model, rate=RATE):
    return max(
        sf.scan(samples, rate, model, signals=False),
        key=lambda event: event.duration * 10 ** (event.level / 10),
    )


@pytest.mark.parametrize("first", [0, 1])
def test_relatives_are_named_at_any_length_and_noise_and_refused_if_not_taught(first):
    rng, model, taught = np.random.default_rng(first), sf.signal_model(RATE), list(RELATIVES)[first::2]
    for kind in taught:
        model.learn(sf.signal_examples(recording(rng, kind), RATE), kind)
    for kind, (_, samples_each) in RELATIVES.items():
        event = event_in(recording(rng, kind, seconds=0.25, snr_db=10), model)
        assert event.label == (kind if kind in taught else None)
        assert event.symbol_rate == pytest.approx(RATE / samples_each, rel=0.03)
        assert event.nearest == model.example_labels[event.example]
        assert event.label or event.disagreeing


@pytest.mark.parametrize("kind", modulations.KINDS)
def test_the_starter_model_names_draws_that_it_was_not_made_from(kind):
    rng = np.random.default_rng(12345)
    draws = [modulations.KINDS[kind](rng) for _ in range(5)]
    events = [event_in(modulations.received(rng, sent, 22), "common", sent.rate) for sent in draws]
    assert sum(event.label == kind for event in events) >= 4
    if "AM" in kind.split() or "FM" in kind:
        assert [event.symbol_rate for event in events] == [None] * 5


def test_a_model_of_the_first_release_keeps_its_examples_and_goes_on_learning(tmp_path):
    rng, model = np.random.default_rng(2), sf.Model.load(RELEASED)
    devices, count = model.labels, len(model) * 504
    stored = np.frombuffer(RELEASED.read_bytes()[-4 - 8 * count : -4], "<f8").reshape(len(model), 504)
    assert np.array_equal(model.features[:, :504], stored) and np.isnan(model.features[:, 504:]).all()
    for kind in "SF7", "SF9", "FSK":
        model.learn(sf.signal_examples(recording(rng, kind), RATE), kind)
    model.save(tmp_path / "m")
    for kind, label in ("SF7", "SF7"), ("SF8", None), ("FSK", "FSK"):
        assert event_in(recording(rng, kind, seconds=0.3), tmp_path / "m").label == label
    for device in devices:
        samples = transmitters.heard(rng, transmitters.DEVICES[device](rng, RATE), RATE, 20)
        assert event_in(samples, tmp_path / "m").label == device


def test_a_programme_is_not_taken_for_symbols_of_the_same_width():
    rng, model = np.random.default_rng(3), sf.signal_model(RATE)

    def programme():
        wave = transmitters.CONTINUOUS["FM"](rng, RATE, 0.2)
        return transmitters.heard(rng, wave, RATE, 15)

    model.learn(sf.signal_examples(programme(), RATE), "FM")
    assert event_in(programme(), model).label == "FM"
    for kind in "QPSK", "FSK", "4-FSK":
        assert "symbol rate" in event_in(recording(rng, kind), model).disagreeing
