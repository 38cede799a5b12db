"""The scan and calibrate commands. What the scanner finds is tested with the scanner itself."""

import csv
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command_samples import COMMAND, RATE, read, save_sigmf, transmission
from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation import air
from gnuradio.sparsefusion.simulation.transmitters import DEVICES, noise, tuned

FREQUENCY = 433.92e6
RING = air.ring(4, FREQUENCY)
CIRCLE = f"circle:{RING[0, 0]}"
PAIR = [("power-meter", 40, 10e3), ("tyre-sensor", 200, -5e3)]  # label, azimuth and offset


def events(output):
    return [json.loads(line) for line in output.splitlines()]


def record(stem, senders=PAIR, cables=1):
    """The senders all start at 0.05 s."""
    rng = np.random.default_rng(0)
    received = noise(rng, 4 * RATE // 4, -35).reshape(-1, 4)
    for label, azimuth, offset in senders:
        wave = 0.2 * tuned(rng, DEVICES[label](rng, RATE), RATE, offset)
        received[RATE // 20 :][: len(wave)] += np.outer(wave, cables * air.steering(RING, FREQUENCY, azimuth))
    return air.Reception(received, RATE, FREQUENCY, RING, []).save(stem)


def in_turn(stem, *labels, **metadata):
    rng = np.random.default_rng(2)
    waves = [0.3 * transmission(rng, label, offset_hz=30e3, margin_s=0.06) for label in labels]
    return save_sigmf(stem, np.concatenate(waves), **metadata)


def test_a_collision_is_separated_placed_and_named(run, model):
    found = events(run("scan --json --annotate marked --model", model, record("x")))
    assert {e["label"]: e["azimuth"] for e in found} == pytest.approx({p[0]: p[1] for p in PAIR}, abs=2)
    assert len({event["source"] for event in found}) == len(found) == 2
    meta = json.loads(Path("marked/x.sigmf-meta").read_text())
    assert [extension["name"] for extension in meta["global"]["core:extensions"]] == ["spatial"]
    for note, event in zip(meta["annotations"], found, strict=True):
        bearing = note["spatial:signal_bearing"]
        assert (bearing["azimuth"], bearing["az_error"]) == (event["azimuth"], event["azimuth_error"])


def test_every_style_and_classify_tell_the_same(run, model):
    path = record("x")
    printed = run("scan --json --model", model, path)
    assert run("classify --json", model, path) == printed
    rows = list(csv.DictReader(run("scan --csv --model", model, path).splitlines()))
    assert [list(row) for row in rows] == [list(event) for event in events(printed)]
    assert [float(row["start"]) for row in rows] == [event["start"] for event in events(printed)]
    summary = run("scan --model", model, path).split("2 emitters:\n")[1]
    assert re.search(r"power-meter +433\.9\d\d MHz +(39|40|41)°", summary)


def test_one_antennas_summary_counts_each_kind_which_is_then_named_once(run):
    path = in_turn("x", "power-meter", "tyre-sensor", "power-meter")
    first, second, third = (event["kind"] for event in events(run("scan --json", path)))
    assert first == third != second
    assert re.search(rf"unknown #{first} .* 2 +[\d.]+\n", run("scan", path).split("2 emitters:")[1])
    run(f"scan --teach {first}=meter --save-model home.model", path)
    named = events(run("scan --json --model home.model", path))
    assert [event["label"] for event in named] == ["meter", None, "meter"]


def test_events_are_chosen_by_label_source_and_channel(run, model):
    path = record("x")
    meter, sensor = sorted(events(run("scan --json --model", model, path)), key=lambda e: e["label"])
    for options, chosen in {
        "--label power-meter": [meter],
        "--label unknown": [],
        f"--source {sensor['source']}": [sensor],
        "--offset 100k --bandwidth 20k": [],
    }.items():
        assert events(run(f"scan --json {options} --model", model, path)) == chosen


def test_workers_print_what_one_process_does(run):
    in_turn("x", "power-meter"), in_turn("y", "tyre-sensor")
    assert run("scan . -j 2") == run("scan . -j 1")


def test_a_long_event_is_printed_before_a_short_one_that_ends_first(run):
    rng = np.random.default_rng(0)
    samples = transmission(rng, "thermometer", offset_hz=-60e3, margin_s=0.3)
    samples[RATE // 3 :][:15_000] += tuned(rng, DEVICES["power-meter"](rng, RATE), RATE, 60e3)
    long, short = events(run("scan --json", save_sigmf("x", samples)))
    assert (
        long["start"] < short["start"] < short["start"] + short["duration"] < long["start"] + long["duration"]
    )


def test_each_capture_has_its_own_frequency_and_time(run):
    second = len(read(in_turn("x", "power-meter")).load())
    captures = [
        {"sample_start": 0, "frequency": 433e6, "datetime": "2024-05-01T12:00:00Z"},
        {"sample_start": second, "frequency": 868e6, "datetime": "2024-05-01T13:00:00Z"},
    ]
    found = events(run("scan --json", in_turn("x", "power-meter", "power-meter", captures=captures)))
    assert [event["frequency"] for event in found] == pytest.approx([433.03e6, 868.03e6], abs=3e3)
    assert [event["time"][11:21] for event in found] == ["12:00:00.0", "13:00:00.0"]


def test_saved_signals_are_the_scanners_and_replace_nothing(run):
    path = in_turn("x", "power-meter", captures=[{"sample_start": 0, "frequency": FREQUENCY}])
    (expected,) = sparsefusion.scan(read(path).load(), RATE)
    (first,), (again,) = (events(run("scan . --json --save signals")) for _ in range(2))
    assert first["signal"] != again["signal"]
    saved = read(first["signal"])
    assert np.array_equal(saved.load()[:, 0], expected.signal)
    assert saved.rate == expected.signal_rate
    assert saved.captures[0].frequency == pytest.approx(FREQUENCY + expected.offset)


def test_resuming_skips_a_recording_only_while_its_signals_are_there(run):
    path = in_turn("x", "power-meter")
    first = run("scan --json --save signals", path)
    assert run("scan --json --save signals --resume", path) == first
    Path(events(first)[0]["signal"]).unlink()
    assert Path(events(run("scan --json --save signals --resume", path))[0]["signal"]).exists()


def test_a_replay_has_the_rate_and_type_of_its_name_and_keeps_what_was_there(run):
    Path("all_500k.cs16").write_text("mine")
    sent = events(
        run("scan --json --replay all_500k.cs16", in_turn("x", "power-meter"), in_turn("y", "tyre-sensor"))
    )
    heard = events(run("scan --json all_500k.cs16"))
    assert [e["duration"] for e in heard] == pytest.approx([e["duration"] for e in sent], abs=0.003)
    assert [event["offset"] for event in heard] == pytest.approx([0, 0], abs=3e3)
    assert Path("all_500k.1.cs16").read_text() == "mine"


def test_a_failed_scan_leaves_the_earlier_replay(run, refused):
    run("scan --replay all.cu8", in_turn("x", "power-meter"))
    earlier = Path("all.cu8").read_bytes()
    assert "gone" in refused("scan gone_250k.cu8 --replay all.cu8")
    assert Path("all.cu8").read_bytes() == earlier


def test_between_two_pipes_the_samples_go_out_and_the_events_beside_them(run):
    run("scan --replay all.cu8", path := in_turn("x", "power-meter"))
    words = [*COMMAND, "scan", "-", "--format", "cf32", "--rate", "250k", "--json", "--replay", "-"]
    done = subprocess.run(words, input=path.with_suffix(".sigmf-data").read_bytes(), capture_output=True)
    assert done.stdout == Path("all.cu8").read_bytes()
    assert [event["file"] for event in events(done.stderr)] == ["-"]


def test_a_live_replay_is_never_taken_for_one_that_can_be_made_again(run, monkeypatch):
    for label in "power-meter", "tyre-sensor":
        with in_turn("x", label).with_suffix(".sigmf-data").open("rb") as pipe:
            monkeypatch.setattr("sys.stdin", pipe)
            run("scan - --format cf32 --rate 250k --replay live.cu8")
    assert 0 < Path("live.1.cu8").stat().st_size < Path("live.cu8").stat().st_size


def test_calibration_undoes_the_cables(run):
    cables = np.exp([0, 1.2j, -0.9j, 2j])
    known, other = (record(str(azimuth), [("power-meter", azimuth, 0)], cables) for azimuth in (30, 250))
    run(f"calibrate 30={known} -o array.json")
    (before,), (after,) = (events(run(f"scan --json {array}", other)) for array in ("", "--array array.json"))
    assert air.degrees_apart(before["azimuth"], 250) > 10
    assert after["azimuth"] == pytest.approx(250, abs=1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("scan x.sigmf-meta --label bell", "--model"),
        ("scan x.sigmf-meta --pause 2", "up to 1 s"),
        ("scan x.sigmf-meta --array circle:wide", "wide"),
        ("scan x.sigmf-meta --array three.txt", "3"),
        (f"scan raw_250k.cu8 --num-channels 4 --array {CIRCLE}", "--frequency"),
        ("scan raw_250k.cu8 --replay raw_250k.cu8", "would replace the input"),
        ("scan x.sigmf-meta --replay all.wav", ".cu8"),
        ("scan x.sigmf-meta --replay all_250k.cu8 --replay-rate 1M", "contradicts"),
        ("scan x.sigmf-meta --replay all.cu8 --save out --resume", "--resume"),
        ("scan x.sigmf-meta --teach 0=bell", "--save-model"),
        ("scan x.sigmf-meta --teach 9=bell --save-model m.model", "9"),
        ("calibrate x.sigmf-meta -o array.json", "azimuth"),
        ("calibrate 0=x.sigmf-meta -o array.json", "two emitters"),
        ("calibrate 0=raw_250k.cu8 --num-channels 4 -o array.json", "--array"),
    ],
)
def test_a_mistake_gets_one_line_and_nothing_is_written(refused, line, cause):
    record("x", [("power-meter", 40, 60e3), ("power-meter", 200, -60e3)])
    Path("raw_250k.cu8").write_bytes(bytes(4000))
    Path("three.txt").write_text("0 0 0\n0 0.3 0\n0.3 0 0\n")
    before = set(Path().iterdir())
    assert cause in refused(line)
    assert set(Path().iterdir()) == before
