"""train on an array's annotations, and on raw series."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command_samples import RATE, save_sigmf
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.simulation import transmitters
from gnuradio.sparsefusion.simulation.gestures import gesture


def test_an_arrays_annotation_teaches_its_source_and_not_the_mixture(run):
    rng = np.random.default_rng(0)
    meter, link = (
        transmitters.DEVICES["power-meter"](rng, RATE),
        transmitters.CONTINUOUS["QPSK"](rng, RATE, 0.3),
    )
    sources = np.zeros((2, 100_000), complex)
    sources[0, 40_000 : 40_000 + len(meter)], sources[1, 10_000:85_000] = meter, 3 * link
    heard = sources.T @ np.exp(2j * np.pi * rng.random((2, 4))) + transmitters.noise(
        rng, 400_000, -25
    ).reshape(-1, 4)
    save_sigmf(Path("array"), (0.1 * heard).astype(np.complex64), RATE)
    meta = json.loads(Path("array.sigmf-meta").read_text())
    meta["annotations"] = [
        {"core:sample_start": 10_000, "core:sample_count": 75_000, "core:label": "link"},
        {"core:sample_start": 40_000, "core:sample_count": len(meter), "core:label": "meter"},
    ]
    Path("array.sigmf-meta").write_text(json.dumps(meta))
    run("train array.sigmf-meta -o m -j 1")
    for label, wave in ("meter", transmitters.DEVICES["power-meter"](rng, RATE)), ("link", link):
        assert [event.label for event in sf.scan(transmitters.heard(rng, wave, RATE, 20), RATE, "m")] == [
            label
        ]


def labels(output):
    return [json.loads(line)["label"] for line in output.splitlines()]


def save_gesture(path, rng, kind, axes="xyz", rate=50):
    table = pd.DataFrame(gesture(rng, kind, length=rng.integers(80, 120)).T, columns=[*"xyz"])
    table[[*axes]].set_axis(pd.Index(table.index / rate, name="time")).to_csv(path)


def test_folders_of_sensor_recordings_are_learnt_as_series(run, refused):
    rng = np.random.default_rng(0)
    for kind, label in enumerate(["wave", "knock"]):
        Path("examples", label).mkdir(parents=True)
        for number in range(4):
            save_gesture(f"examples/{label}/{number}.csv", rng, kind)
        save_gesture(f"{label}.csv", rng, kind, axes="zxy")
    run("train examples --series -o m -j 1")
    assert "Accuracy 100.0%" in run("evaluate examples --series -j 1 --folds 2")
    assert labels(run("classify m wave.csv knock.csv --json -j 1")) == ["wave", "knock"]
    np.save("real.npy", rng.normal(size=(100, 3)))
    assert "give --series" in refused("train real.npy -o m -j 1")


@pytest.mark.parametrize(
    ("axes", "rate", "cause"), [("xy", 50, "has the channels"), ("xyz", 100, "100 samples a second")]
)
def test_a_recording_from_other_sensors_is_refused(run, refused, axes, rate, cause):
    rng = np.random.default_rng(0)
    Path("examples/wave").mkdir(parents=True)
    save_gesture("examples/wave/0.csv", rng, 0)
    save_gesture("other.csv", rng, 0, axes, rate)
    run("train examples --series -o m -j 1")
    assert cause in refused("classify m other.csv -j 1")


def test_a_table_per_sensor_holds_series_of_any_length(run):
    rng, kinds = np.random.default_rng(0), np.arange(12) % 2
    for folder in "new", "learnt":
        Path(folder).mkdir()
        events = [gesture(rng, kind, length=rng.integers(80, 120)) for kind in kinds]
        for sensor, name in enumerate("xyz"):
            table = pd.DataFrame([event[sensor] for event in events]).add_prefix("t")
            table.assign(move=kinds).to_csv(f"{folder}/{name}.csv", index=False)
    run("train learnt --series --label move -o m")
    assert sf.Model.load("m").view_sizes[0] == max(event.shape[1] for event in events)
    assert labels(run("classify m new --json")) == list(map(str, kinds))
