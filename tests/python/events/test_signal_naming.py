"""Naming from a few examples, and refusing strangers."""

from pathlib import Path

import numpy as np
import pytest
from event_graphs import RATE, band, device, learn, name, verdicts
from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation.transmitters import CONTINUOUS, DEVICES, heard, noise

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture(scope="module")
def household():
    rng = np.random.default_rng(1)
    return learn((label, device(rng, label, 30)) for label in [*DEVICES] * 3)


@pytest.mark.parametrize("snr_db", [8, 20])
def test_devices_are_named_at_another_tuning_gain_and_noise(household, snr_db):
    rng = np.random.default_rng(snr_db)
    named = [name(household, device(rng, label, snr_db) * 10 ** rng.uniform(-4, 2)) for label in DEVICES]
    assert named == list(DEVICES)


@pytest.mark.parametrize("known", DEVICES)
def test_one_example_accepts_its_like_and_refuses_all_others(known):
    rng = np.random.default_rng(2)
    classifier = learn([(known, device(rng, known))])
    named = [name(classifier, device(rng, label)) for label in DEVICES]
    assert named == [label if label == known else None for label in DEVICES]


def test_a_model_from_250_ks_names_a_whole_band_at_2400_ks(household):
    rng, rate = np.random.default_rng(3), 2.4e6
    offsets = np.linspace(-1e6, 1e6, len(DEVICES))
    placed = [
        (send(rng, rate), rng.uniform(0.02, 0.1), offset)
        for send, offset in zip(DEVICES.values(), offsets, strict=True)
    ]
    events = verdicts(band(rng, rate, 0.5, *placed, noise_db=-5), model=household, rate=rate)
    assert [event["label"] for event in sorted(events, key=lambda e: e["offset"])] == list(DEVICES)


def test_seven_continuous_kinds_are_named_from_five_examples_at_15_db():
    rng = np.random.default_rng(4)

    def recording(kind):
        wave = CONTINUOUS[kind](rng, RATE, rng.choice([16384, 32768]) / RATE)
        return heard(rng, wave, RATE, 15, margin_s=0) * 10 ** rng.uniform(-2, 1)

    classifier = learn((kind, recording(kind)) for kind in [*CONTINUOUS] * 5)
    assert np.mean([name(classifier, recording(kind)) == kind for kind in [*CONTINUOUS] * 10]) >= 0.95


@pytest.mark.parametrize("label", ["doorbell", "power-meter"])
def test_a_transmission_that_the_recording_cuts_short_is_named(household, label):
    samples = device(np.random.default_rng(9), label)
    assert name(household, samples[: len(samples) // 2]) == label
    assert name(household, samples[len(samples) // 2 :]) == label


def test_a_port_that_is_live_only_around_a_burst_names_it(household):
    rng = np.random.default_rng(5)
    for label in DEVICES:
        idle = np.zeros(16384)
        around = device(rng, label, margin_s=rng.choice([0, 0.03]))
        port = np.concatenate([idle, noise(rng, 16384, -35), around, idle])
        assert [event["label"] for event in verdicts(port, model=household)] == [label]


def test_the_first_versions_model_still_names_its_devices():
    """Fails if the views change without a new version of their recipe."""
    rng = np.random.default_rng(6)
    classifier = sparsefusion.Classifier(sparsefusion.Model.load(FIXTURES / "radio-views-1.model"))
    for label in classifier.labels:
        [event] = verdicts(device(rng, label), model=classifier)
        assert event["label"] == label
        assert event["score"] > 0.8


def test_examples_are_the_strongest_event_and_its_like(household):
    rng = np.random.default_rng(7)
    wanted, other = DEVICES["power-meter"](rng, RATE), DEVICES["door-contact"](rng, RATE)
    samples = band(rng, RATE, 0.6, (wanted, 0.05, 0), (other, 0.2, 80e3), (wanted, 0.4, 1e3))
    examples = sparsefusion.signal_examples(samples, RATE)
    assert household.classify(examples).labels == ["power-meter"] * 2
    assert np.array_equal(
        examples, sparsefusion.signal_examples(np.array_split(samples, 7), RATE), equal_nan=True
    )
    in_band = sparsefusion.signal_examples(samples, RATE, band=(60e3, 100e3))
    assert household.classify(in_band).labels == ["door-contact"]
    assert sparsefusion.signal_examples(noise(rng, 5000), RATE).shape == (0, examples.shape[1])


def test_finding_examples_leaves_subnormal_numbers_working():
    sparsefusion.signal_examples(device(np.random.default_rng(8), "power-meter"), RATE)
    assert (np.array([1], np.int64).view(float) * 2).view(np.int64) == 2


def test_mistakes_are_refused_with_their_cause(tmp_path):
    sparsefusion.Model([3]).save(tmp_path / "table.model")
    newer = sparsefusion.signal_model(RATE)
    newer.recipe.version = 3
    for cause, mistake in {
        "feature vectors": lambda: sparsefusion.signal_classifier(tmp_path / "table.model", RATE),
        "version 3": lambda: sparsefusion.signal_classifier(sparsefusion.Classifier(newer), RATE),
        "inputs is 0": lambda: sparsefusion.signal_classifier("", RATE, 0),
        "sample_rate is -1": lambda: sparsefusion.event_detector(-1),
        "pause is 2": lambda: sparsefusion.event_detector(RATE, pause=2),
        "3 dimensions": lambda: sparsefusion.signal_examples(np.ones((2, 9, 2), complex), RATE),
        "low edge": lambda: sparsefusion.signal_examples(np.ones(9, complex), RATE, band=(2, 1)),
    }.items():
        with pytest.raises(ValueError, match=cause):
            mistake()
    with pytest.raises(OSError, match="missing"):
        sparsefusion.signal_classifier(tmp_path / "missing.model", RATE)
