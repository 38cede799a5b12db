"""The event blocks under the scheduler: chunking, tags, messages and restarts."""

import numpy as np
import pmt
import pytest
from event_graphs import RATE, connected, device, pdus, tag, verdicts
from gnuradio import blocks, gr, sparsefusion
from graph_support import messages, wait_until


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def enrol(block, message):
    block.to_basic_block()._post(
        pmt.intern("enrol"), message if isinstance(message, pmt.pmt_base) else pmt.to_pmt(message)
    )


def test_verdicts_do_not_depend_on_the_schedulers_chunks(rng):
    streams = [
        np.concatenate([device(rng, name) for name in order])
        for order in (["doorbell", "power-meter"], ["power-meter", "car-key"])
    ]
    retune = [tag(0, "rx_freq", 1e8), tag(70_001, "rx_freq", 2e8)]
    expected = verdicts(*streams, tags=retune)
    assert [event["id"] for event in expected] == list(range(len(expected)))
    assert {event["source"] for event in expected} == {0, 1}
    for chunk in (97, 1024, 3001):
        assert verdicts(*streams, tags=retune, chunk=chunk) == expected


@pytest.mark.parametrize("length", [0, 1, 2, 16383, 16384, 16385, 20_000])
def test_the_last_event_is_reported_to_its_last_sample(rng, length):
    events = verdicts(device(rng, "power-meter")[:length])
    ends = [event["sample"] + event["duration"] * RATE for event in events]
    assert ends == pytest.approx([length] * (length > 12_500), abs=20)


def test_verdicts_carry_the_radios_time_and_frequency(rng):
    first, second = (device(rng, "power-meter", offset_hz=20e3) for _ in range(2))
    assert not {"time", "frequency"} & verdicts(first)[0].keys()
    # A decimating block has left the radio's own rate in the tags.
    tags = [
        tag(offset, key, value)
        for offset, time, centre in [(0, 100.25, 433e6), (len(first), 200.5, 868e6)]
        for key, value in [("rx_time", time), ("rx_rate", 4 * RATE), ("rx_freq", centre)]
    ]
    events = verdicts(np.concatenate([first, second]), tags=[*tags, tag(5000, "rx_freq", "nonsense")])
    assert [event["time"] for event in events] == pytest.approx([100.3, 200.55], abs=1e-3)
    assert [event["frequency"] for event in events] == pytest.approx([433.02e6, 868.02e6], abs=1e3)


def test_a_retune_ends_an_event_but_a_repeated_tag_does_not(rng):
    samples = device(rng, "power-meter")
    assert len(verdicts(samples, tags=[tag(0, "rx_freq", 1e8), tag(20_000, "rx_freq", 1e8)])) == 1
    _, later = verdicts(samples, tags=[tag(0, "rx_freq", 1e8), tag(20_000, "rx_freq", 2e8)])
    assert later["sample"] == pytest.approx(20_000, abs=20)


def test_a_change_of_rate_is_followed(rng):
    slow, fast = device(rng, "power-meter"), device(rng, "power-meter", rate=2 * RATE, offset_hz=150e3)
    tags = [tag(0, "rx_rate", RATE), tag(len(slow), "rx_rate", 2 * RATE)]
    _, event = verdicts(np.concatenate([slow, fast]), tags=tags)
    assert (event["start"], event["duration"]) == pytest.approx((len(slow) / RATE + 0.05, 0.06), abs=1e-3)

    block = sparsefusion.signal_classifier("", RATE)
    block.set_sample_rate(2 * RATE)
    graph, store = connected(block, fast)
    graph.run()
    assert pmt.to_python(store.get_message(0))["offset"] == pytest.approx(150e3, abs=1e3)


def test_a_rate_that_is_both_set_and_tagged_changes_once(rng):
    slow, fast = device(rng, "power-meter"), device(rng, "power-meter", rate=2 * RATE, offset_hz=150e3)
    block = sparsefusion.signal_classifier("", RATE)
    graph, store = gr.top_block(), blocks.message_debug()
    source = blocks.vector_source_c(slow, False, 1, [tag(0, "rx_rate", 4 * RATE)])
    graph.connect(source, block)
    graph.msg_connect(block, "events", store, "store")
    graph.run()
    block.set_sample_rate(2 * RATE)
    source.set_data(fast, [tag(100, "rx_rate", 8 * RATE)])
    graph.run()
    assert pmt.to_python(store.get_message(1))["offset"] == pytest.approx(150e3, abs=2e3)


def test_exact_times_behind_a_decimator_are_no_overflow(rng):
    samples, decimation = device(rng, "doorbell"), 8
    times = [
        tag(round(sent / decimation), "rx_time", 1.7e9 + sent / (decimation * RATE))
        for sent in range(0, decimation * (len(samples) - 1), 9973)
    ]
    rate = tag(0, "rx_rate", decimation * RATE)
    assert len(verdicts(samples, tags=[rate, *times])) == 1
    assert len(verdicts(samples, tags=[rate, times[0], tag(30_000, "rx_time", 1.7e9 + 0.121)])) == 2


def test_a_given_frequency_is_used_in_place_of_the_tags(rng):
    [event] = verdicts(device(rng, "power-meter", offset_hz=0), tags=[tag(0, "rx_freq", 1e8)], frequency=2e8)
    assert event["frequency"] == pytest.approx(2e8, abs=2e3)


def test_a_running_classifier_is_taught_and_saved_and_misses_nothing(rng, tmp_path):
    period = np.concatenate([device(rng, "power-meter"), device(rng, "door-contact")])
    block = sparsefusion.signal_classifier("", RATE)
    graph, store = gr.top_block(), blocks.message_debug()
    graph.connect(blocks.vector_source_c(period, True), blocks.throttle(8, 20 * RATE), block)
    graph.msg_connect(block, "events", store, "store")

    def labels():
        return [pmt.to_python(message)["label"] for message in messages(store)]

    graph.start()
    wait_until(lambda: store.num_messages() >= 2)
    for malformed in (
        7,
        "x",
        {},
        {"label": 3},
        {"label": "x", "id": 10**9},
        {"label": "x", "id": "y"},
        {"save": 1},
        ({"label": "x"}, np.zeros(3, np.complex64)),
    ):
        enrol(block, pmt.cons(*map(pmt.to_pmt, malformed)) if isinstance(malformed, tuple) else malformed)
    enrol(block, {"label": "meter", "id": 0})
    wait_until(lambda: "meter" in labels())
    enrol(block, {"label": "door", "id": 1})
    enrol(block, {"save": str(tmp_path / "taught.model")})
    wait_until(lambda: labels()[-2:] == ["meter", "door"] and (tmp_path / "taught.model").exists())
    graph.stop()
    graph.wait()

    starts = [pmt.to_python(message)["sample"] for message in messages(store)]
    assert np.diff(starts[::2]) == pytest.approx(len(period), abs=20)
    assert labels()[:2] == [None, None]
    assert block.taught().labels == ["meter", "door"]
    assert [event["label"] for event in verdicts(period, model=tmp_path / "taught.model")] == [
        "meter",
        "door",
    ]


def test_locking_the_flowgraph_cuts_no_event(rng):
    period = device(rng, "doorbell")
    graph, store = connected(sparsefusion.signal_classifier("", RATE), period, repeat=True)
    graph.start()
    for count in range(2, 12, 2):
        wait_until(lambda count=count: store.num_messages() >= count)
        graph.lock()
        graph.unlock()
    graph.stop()
    graph.wait()
    # GNU Radio itself drops a buffer or two at each unlock.
    durations = [pmt.to_python(message)["duration"] for message in messages(store)]
    assert min(durations) > len(period) / RATE - 0.1 - 16384 / RATE - 0.01


def test_a_labelled_pdu_is_learnt(rng):
    [pdu] = pdus(device(rng, "doorbell"))
    block = sparsefusion.signal_classifier("", RATE)
    enrol(block, pmt.cons(pmt.dict_add(pmt.car(pdu), pmt.intern("label"), pmt.intern("bell")), pmt.cdr(pdu)))
    graph, store = connected(block, device(rng, "doorbell"))
    graph.run()
    assert pmt.to_python(store.get_message(0))["label"] == "bell"


def test_a_second_run_goes_on_where_the_first_ended(rng):
    samples = device(rng, "power-meter")
    graph, store, source = gr.top_block(), blocks.message_debug(), blocks.vector_source_c(samples)
    block = sparsefusion.signal_classifier("", RATE)
    graph.connect(source, block)
    graph.msg_connect(block, "events", store, "store")
    graph.run()
    source.rewind()
    graph.run()
    first, second = map(pmt.to_python, messages(store))
    assert second["sample"] - first["sample"] == len(samples)


def test_a_separator_behind_a_decimator_learns_its_pace_and_still_sees_a_gap(rng):
    channels = rng.normal(size=(2, 2)) @ np.exp(0.5j * np.pi * rng.integers(4, size=(2, 60_000)))
    sent = np.arange(0, 8 * 60_000, 9973)
    times = [tag(round(n / 8), "rx_time", 5 + (n + 100 * (n > 400_000)) / 8e6) for n in sent.tolist()]
    graph, store, block = gr.top_block(), blocks.message_debug(), sparsefusion.separator_cc(2)
    for port, samples in enumerate(channels):
        source = blocks.vector_source_c(samples, False, 1, [tag(0, "rx_rate", 8e6), *times])
        graph.connect(source, (block, port), blocks.null_sink(8))
    graph.msg_connect(block, "mixing", store, "store")
    graph.run()
    fresh = {pmt.to_python(message)["sample"] for message in messages(store)} & {t.offset for t in times}
    assert fresh == {0, times[1].offset, times[np.argmax(sent > 400_000)].offset}
