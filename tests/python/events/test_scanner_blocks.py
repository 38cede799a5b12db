"""The scanner, event_player and event_log in a flowgraph."""

import csv
import json
import threading
import time

import numpy as np
import pmt
import pytest
from event_graphs import FREQUENCY, RATE, RING, at_ring, connected, device, tag, verdicts
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import transmitters
from graph_support import messages, wait_until


@pytest.fixture(scope="module")
def received():
    meters = ("power-meter", 0.02, -50e3, 40), ("door-contact", 0.15, 60e3, 250)
    return at_ring(np.random.default_rng(0), 0.3, *meters)


def scanner(**settings):
    return sparsefusion.scanner(RATE, 5, **{"array": RING, "frequency": FREQUENCY, **settings})


def run(block, received, tags=(), chunk=10_000_000):
    graph, store = connected(block, *received.T, tags=tags)
    graph.run(chunk)
    return [pmt.to_python(message) for message in messages(store)]


def post(block, port, message):
    block.to_basic_block()._post(pmt.intern(port), pmt.to_pmt(message))


@pytest.mark.parametrize(("chunk", "threads"), [(97, 1), (3001, 2), (10_000_000, 0)])
def test_the_block_says_what_python_does_however_the_scheduler_cuts(received, chunk, threads):
    scanned = sparsefusion.scan(received, RATE, "", frequency=FREQUENCY, array=RING)
    expected = [{key: value for key, value in event.fields().items() if key != "time"} for event in scanned]
    assert len(expected) == 2
    assert run(scanner(threads=threads), received, chunk=chunk) == expected


def test_bearings_wait_for_a_frequency(received):
    early, late = run(scanner(frequency=0), received, [tag(48_000, "rx_freq", FREQUENCY)])
    assert "azimuth" not in early
    assert late["azimuth"] == pytest.approx(250, abs=1)


def test_a_krakens_calibration_gives_no_events_and_no_bearings(received):
    noise_source = np.outer(transmitters.CONTINUOUS["QPSK"](np.random.default_rng(1), RATE, 0.1), np.ones(5))
    parts = [noise_source, noise_source, received, received]
    starts = np.cumsum([0, *map(len, parts)]).tolist()
    tags = [
        tag(start, key, value)
        for start, state, is_on in zip(starts, (0, 1, 5, 4), (True, False, False, False), strict=False)
        for key, value in (("phase_state", state), ("noise_source", is_on))
    ]
    events = run(scanner(), np.concatenate(parts), tags)
    assert [event["start"] for event in events] == pytest.approx([0.22, 0.35, 0.52, 0.65], abs=2e-3)
    assert ["azimuth" in event for event in events] == [False, False, True, True]


@pytest.mark.parametrize(
    ("settings", "wish", "played"),
    [({}, None, [0, 1]), ({"label": "meter"}, None, [0]), ({"label": "meter"}, {"label": "unknown"}, [1])],
)
def test_the_player_plays_the_chosen_events_as_a_replayer_does(received, settings, wish, played):
    teacher = sparsefusion.BandScanner(RATE, 5, "", signals=True)
    events = teacher.feed(received) + teacher.finish()
    teacher.teach("meter", id=0)
    block, player = scanner(model=teacher.taught()), sparsefusion.event_player(48e3, **settings)
    (graph, _), sink = connected(block, *received.T), blocks.vector_sink_c()
    graph.msg_connect(block, "signals", player, "signals")
    graph.connect(player, sink)
    for malformed in 7, {}, (1, 2):
        post(player, "signals", malformed)
    if wish:
        post(player, "select", wish)
    graph.run()

    replayer = sparsefusion.Replayer(48e3)
    assert np.array_equal(sink.data(), np.concatenate([replayer.play(events[n]) for n in played]))


def test_a_player_whose_decoder_has_ended_does_not_hold_up_the_scanner(received):
    block, player = scanner(), sparsefusion.event_player()
    graph, store = connected(block, *received.T)
    graph.msg_connect(block, "signals", player, "signals")
    graph.connect(player, blocks.head(8, 10), blocks.null_sink(8))
    graph.run()
    assert store.num_messages() == 2


def logged(received, path):
    block = scanner()
    graph, _ = connected(block, *received.T)
    graph.msg_connect(block, "events", sparsefusion.event_log(path), "events")
    graph.run()
    return path.read_text().splitlines()


def test_the_log_has_the_commands_lines_and_is_added_to(received, tmp_path):
    scanned = sparsefusion.scan(received, RATE, "", frequency=FREQUENCY, array=RING)
    expected = [event.json() for event in scanned]
    assert logged(received, tmp_path / "log.jsonl") == expected
    with (tmp_path / "log.jsonl").open("a") as file:
        file.write('{"source": 0, "cut sho')
    assert logged(received, tmp_path / "log.jsonl")[3:] == expected

    logged(received, tmp_path / "log.csv")
    rows = list(csv.DictReader(logged(received, tmp_path / "log.csv")))
    assert [float(row["azimuth"]) for row in rows] == [json.loads(line)["azimuth"] for line in expected] * 2


def test_the_log_leaves_any_other_file_alone(tmp_path):
    (tmp_path / "notes.csv").write_text("precious\n")
    with pytest.raises(ValueError, match="not a log"):
        sparsefusion.event_log(tmp_path / "notes.csv")
    assert (tmp_path / "notes.csv").read_text() == "precious\n"
    with pytest.raises(OSError, match="missing"):
        sparsefusion.event_log(tmp_path / "missing" / "log.csv")


class Stalled(gr.basic_block):
    """Takes no message until it is released."""

    def __init__(self):
        super().__init__("stalled", None, None)
        self.released, self.taken = threading.Event(), 0
        self.message_port_register_in(pmt.intern("in"))
        self.set_msg_handler(pmt.intern("in"), self.take)

    def take(self, _):
        self.released.wait()
        self.taken += 1


def test_a_slow_consumer_holds_back_the_stream_and_misses_nothing(capfd):
    rng = np.random.default_rng(2)
    wide = transmitters.linear(rng, RATE, 1, levels=[-1, 1], quadrature=True, sps=3)
    period = transmitters.heard(rng, wide, RATE, 20, offset_hz=30e3, margin_s=0.04)  # a PDU of 2 MB
    graph, store, consumer = gr.top_block(), blocks.message_debug(), Stalled()
    block = sparsefusion.event_detector(RATE)
    graph.connect(blocks.vector_source_c(period, True), blocks.head(8, 24 * len(period)), block)
    graph.msg_connect(block, "events", consumer, "in")
    graph.msg_connect(block, "events", store, "store")
    graph.start()
    wait_until(lambda: store.num_messages() >= 16)
    time.sleep(0.5)  # in which it would run on
    held_at = store.num_messages()
    consumer.released.set()
    graph.wait()
    assert held_at < 22
    assert consumer.taken == store.num_messages() == 24
    assert "".join(capfd.readouterr()).count("cannot keep up") == 1


def test_a_live_scanner_that_is_flooded_reads_on_keeps_time_and_says_so_once(capfd):
    period = device(np.random.default_rng(5), "power-meter")
    graph, store, block = gr.top_block(), blocks.message_debug(), sparsefusion.scanner(RATE, live=True)
    graph.connect(blocks.vector_source_c(period, True), blocks.head(8, 400 * len(period)), block)
    graph.msg_connect(block, "events", store, "store")
    graph.run()
    places = [pmt.to_python(message)["sample"] % len(period) / RATE for message in messages(store)]
    assert 0 < len(places) < 400
    assert all(0.049 < place < 0.11 for place in places)
    logged = "".join(capfd.readouterr())
    assert logged.count("weakest signals are left out") == logged.count("parts of the stream") == 1


@pytest.mark.parametrize("name", ["doorbell", "power-meter", "tyre-sensor"])
def test_a_faint_copy_on_another_input_is_left_out_but_a_faint_twin_is_not(name):
    rng = np.random.default_rng(4)
    loud, twin = (device(rng, name, 60, offset_hz=offset) for offset in (20e3, 21e3))
    for faint, sources in (loud, [0]), (np.resize(twin, len(loud)), [0, 1]):
        other = 0.05 * faint + transmitters.noise(rng, len(loud), -40)
        events = verdicts(loud + transmitters.noise(rng, len(loud), -40), other)
        assert sorted(event["source"] for event in events) == sources
