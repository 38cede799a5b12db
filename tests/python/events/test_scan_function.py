"""Scanning from Python, whole and in pieces."""

import json
import pickle
import shutil
import subprocess

import numpy as np
import pytest
from event_graphs import FREQUENCY, RATE, RING, at_ring, device
from gnuradio import sparsefusion
from gnuradio.sparsefusion import BandScanner, Replayer, scan
from gnuradio.sparsefusion.simulation import aircraft, band, transmitters

PLACE = {"frequency": FREQUENCY, "array": RING}


@pytest.fixture(scope="module")
def received():
    meters = ("power-meter", 0.02, -50e3, 40), ("door-contact", 0.15, 60e3, 250)
    return at_ring(np.random.default_rng(0), 0.3, *meters)


def lines(events):
    return [event.json() for event in events]


def test_each_transmission_is_placed_and_numbered(received):
    events = scan(received, RATE, **PLACE)
    assert [event.azimuth for event in events] == pytest.approx([40, 250], abs=1)
    assert [event.frequency - FREQUENCY for event in events] == pytest.approx([-50e3, 60e3], abs=3e3)
    assert events[0].source != events[1].source
    assert len(events[0].signal) / events[0].signal_rate == pytest.approx(events[0].duration, abs=1e-3)
    assert list(json.loads(events[0].json())) == list(sparsefusion.ScanEvent.FIELDS)

    copy = pickle.loads(pickle.dumps(events[0]))
    assert copy.fields() == events[0].fields()
    assert np.array_equal(copy.signal, events[0].signal)


@pytest.mark.parametrize(("pieces", "threads"), [(7, 1), (500, 1), (3, 2)])
def test_events_depend_on_neither_the_pieces_nor_the_threads(received, pieces, threads):
    scanner = BandScanner(RATE, 5, "", **PLACE, threads=threads)
    events = [event for piece in np.array_split(received, pieces) for event in scanner.feed(piece)]
    assert lines(events + scanner.finish()) == lines(scan(received, RATE, "", **PLACE))


@pytest.mark.parametrize(
    "simulate",
    [lambda: band.crowded_band(seconds=0.3), lambda: aircraft.sky(per_second=10_000, seconds=0.06)],
)
def test_a_fast_stream_gives_the_same_events_when_threads_share_its_blocks(simulate):
    heard = simulate()
    alone, shared = (scan(heard.received, heard.rate, "", interval=0.1, threads=n) for n in (1, 3))
    assert len(alone) > 20
    assert lines(alone) == lines(shared)


@pytest.mark.parametrize(("dtype", "zero", "scale"), [("u1", 127.5, 128), ("i1", 0, 128), (">i2", 0, 32768)])
def test_raw_integers_are_read_as_files_are(received, dtype, zero, scale):
    codes = np.round(received.view(np.float32) * scale + zero).astype(dtype)
    decoded = ((codes - zero) / scale).view(complex)
    assert (
        lines(scan(codes, RATE)) == lines(scan(codes.reshape(-1, 5, 2), RATE)) == lines(scan(decoded, RATE))
    )


def test_the_clock_and_the_dial_are_kept_through_skips_and_changes():
    rng = np.random.default_rng(1)
    scanner = BandScanner(RATE, frequency=1e8)
    scanner.set_time(1000)
    scanner.skip(round(RATE))
    slow = device(rng, "power-meter", offset_hz=0)
    events = scanner.feed(slow[:20_000])
    scanner.set_time(1001 + 20_000 / RATE)  # as foreseen
    events += scanner.feed(slow[20_000:])
    scanner.set_sample_rate(2 * RATE)
    scanner.set_frequency(2e8)
    events += scanner.feed(device(rng, "power-meter", rate=2 * RATE, offset_hz=0)) + scanner.finish()

    starts = np.array([1.05, 1.05 + len(slow) / RATE])
    assert [event.start for event in events] == pytest.approx(starts, abs=1e-3)
    assert [event.time for event in events] == pytest.approx(1000 + starts, abs=1e-3)
    assert [event.frequency for event in events] == pytest.approx([1e8, 2e8], abs=3e3)


def test_a_scanner_learns_what_it_has_heard(received):
    scanner = BandScanner(RATE, 5, "")
    first, _ = scanner.feed(received) + scanner.finish()
    scanner.teach("meter", id=first.id)
    assert [event.label for event in scan(received, RATE, scanner.taught())] == ["meter", None]


def test_mistakes_are_refused_with_their_cause(received):
    for cause, mistake in {
        "5 antennas, but the stream has 4": lambda: scan(received[:, :4], RATE, **PLACE),
        "need the radio's frequency": lambda: scan(received, RATE, array=RING),
        "in metres": lambda: scan(received, RATE, frequency=FREQUENCY, array="circle:25"),
        "a row per sample": lambda: scan(received.T, RATE),
        "float32, but must be complex": lambda: scan(received.real, RATE),
        "shape is": lambda: scan(np.zeros(10, np.uint8), RATE),
        "the scanner has 2": lambda: BandScanner(RATE, 2).feed(received),
        "channels is 0": lambda: BandScanner(RATE, 0),
        "with a model": lambda: BandScanner(RATE).teach("x"),
        "no samples": lambda: Replayer().play(scan(received, RATE, signals=False)[0]),
        "format is 'u8'": lambda: Replayer(format="u8"),
    }.items():
        with pytest.raises(ValueError, match=cause):
            mistake()
    with pytest.warns(RuntimeWarning, match="ambiguous at 433.92 MHz"):
        scan(received[:100], RATE, frequency=FREQUENCY, array="line:0.6")


def replay(events, rate, path):
    replayer = Replayer(rate, "cu8")
    np.concatenate([*map(replayer.play, events), replayer.finish()]).tofile(path)
    return path


@pytest.mark.skipif(not shutil.which("rtl_433"), reason="needs rtl_433")
def test_rtl_433_reads_packets_that_were_on_the_air_together(tmp_path):
    rng = np.random.default_rng(2)
    received = transmitters.noise(rng, 100_000, -50)
    sent = rng.integers(2, size=(2, 24))
    for bits, offset, level in zip(sent, (-70e3, 50e3), (0.3, 0.03), strict=True):
        runs = [run for bit in bits for run in transmitters.by_width(400, 1200)[1 - bit]]
        keyed = np.pad(transmitters.sampled(runs, RATE), 50)  # or the filter wraps a click onto its end
        wave = transmitters.filtered(keyed, lambda f: np.exp(-((f / 0.04) ** 2)))
        received[30_000:][: len(wave)] += level * transmitters.tuned(rng, wave, RATE, offset)

    path = replay(scan(received, RATE), 250e3, tmp_path / "all_250k.cu8")
    decoder = "n=test,m=OOK_PWM,s=400,l=1200,r=5000"
    words = ["rtl_433", "-c", "0", "-R", "0", "-X", decoder, "-F", "json", "-r", path]
    printed = subprocess.run(words, capture_output=True, check=True).stdout.splitlines()
    read = {json.loads(line)["rows"][0]["data"] for line in printed}
    assert read == {np.packbits(bits).tobytes().hex() for bits in sent}


@pytest.mark.skipif(not shutil.which("dump1090-mutability"), reason="needs dump1090")
def test_dump1090_reads_the_replay_of_aircraft(tmp_path):
    sky = aircraft.sky(seconds=0.05, per_second=1000)
    path = replay(scan(sky.received, sky.rate), 2.4e6, tmp_path / "sky.cu8")
    words = ["dump1090-mutability", "--ifile", path, "--raw", "--no-fix"]
    printed = subprocess.run(words, capture_output=True, check=True, text=True).stdout
    assert np.mean([sent.message in printed.lower() for sent in sky.transmissions if sent.message]) >= 0.9
