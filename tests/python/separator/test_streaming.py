"""The promises to the scheduler, and control while running."""

import threading

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr, sparsefusion
from graph_support import wait_until
from separator_graph import WINDOW, SeparatorGraph, mix, purity_db, qpsk, separate, tag

LENGTHS = [0, 1, 31, 79, 81, *(n * WINDOW + more for n in (1, 2) for more in (-1, 0, 1, 79, 80, 81, 900))]


@pytest.mark.parametrize("length", LENGTHS)
def test_every_sample_and_tag_comes_out_the_same_however_the_stream_is_cut(length):
    rng = np.random.default_rng(length)
    received = mix(rng, qpsk(rng, 2, length), 3)
    received[1] = np.roll(received[1], length % 2 * 3)
    offsets = sorted({0, length // 2, max(length - 1, 0)}) if length else []
    tags = [tag(offset, "rx_freq" if length % 3 else "mark", float(offset)) for offset in offsets]
    first, *others = (
        separate(received, tags=tags, window=WINDOW, chunk=chunk)
        for chunk in (10**6, *rng.integers(7, 3000, 2).tolist())
    )
    assert first.outputs.shape == (3, length)
    assert [[offset for offset, _ in port] for port in first.tags] == [offsets] * 3
    for other in others:
        np.testing.assert_array_equal(other.outputs, first.outputs)
        assert other.tags == first.tags


@pytest.mark.parametrize("more", [0, 1, 900])
def test_steady_windows_come_out_the_same_whether_they_are_copied_or_not(more):
    """A window is copied if a tag lies within it, or if the block looks for the edges of bursts."""
    rng, length = np.random.default_rng(more), 24 * WINDOW + more
    received = mix(rng, qpsk(rng, 2, length), 3)
    offsets = [12 * WINDOW, 14 * WINDOW + 5, length - 1]
    tags = [tag(offset, "mark", 1) for offset in offsets]
    copied = separate(received, window=WINDOW, burst_tags=True)
    assert len(copied.estimates) < 16
    for chunk in 10**6, 1500:
        passed = separate(received, tags=tags, window=WINDOW, chunk=chunk)
        np.testing.assert_array_equal(passed.outputs, copied.outputs)
        assert [[offset for offset, _ in port] for port in passed.tags] == [offsets] * 3


def test_one_channels_tags_reach_fewer_outputs_than_inputs():
    rng = np.random.default_rng(0)
    received = mix(rng, qpsk(rng, 2, 5000), 4)
    run = SeparatorGraph(received, sources=2)
    run.sources[3].set_data(received[3].astype(np.complex64), [tag(77, "mine", 1)])
    run.graph.run()
    assert run.result().tags == [[(77, "mine")]] * 2


def test_the_stream_ends_with_its_shortest_channel():
    rng = np.random.default_rng(0)
    received = mix(rng, qpsk(rng, 2, 200_000), 3)
    run = SeparatorGraph(received)
    run.sources[1].set_data(received[1, :5000].astype(np.complex64))
    run.graph.run()
    assert run.result().outputs.shape == (3, 5000)


def test_separation_goes_on_after_a_lock_and_after_a_stop():
    rng = np.random.default_rng(0)
    run = SeparatorGraph(mix(rng, qpsk(rng, 2, WINDOW), 3), repeat=True, window=WINDOW)
    # GNU Radio empties its buffers at both, so the channels stay in step only behind one source.
    radio = blocks.vector_source_c(run.channels.T.ravel(), True, 3)
    split = blocks.vector_to_streams(gr.sizeof_gr_complex, 3)
    run.graph.connect(radio, blocks.throttle(3 * gr.sizeof_gr_complex, 1e6), split)
    for port, source in enumerate(run.sources):
        run.graph.disconnect(source, (run.block, port))
        run.graph.connect((split, port), (run.block, port))

    def written_soon():
        written = len(run.sinks[0].data())
        wait_until(lambda: len(run.sinks[0].data()) > written + 3 * WINDOW)

    run.graph.start(100)
    for pause, resume in (run.graph.lock, run.graph.unlock), (run.halt, lambda: run.graph.start(100)):
        written_soon()
        pause()
        resume()
    written_soon()
    run.halt()
    assert max(np.std(np.abs(sink.data()[-WINDOW:])) for sink in run.sinks[:2]) < 0.1


def test_a_finished_graph_runs_again():
    rng = np.random.default_rng(0)
    sources = qpsk(rng, 2, 20_000)
    run = SeparatorGraph(mix(rng, sources, 3), tags=[tag(5, "mark", 1)])
    for _ in range(2):
        for source, sink in zip(run.sources, run.sinks, strict=True):
            source.rewind()
            sink.reset()
        run.graph.run()
        assert purity_db(run.result().outputs, sources) > 20
        assert run.result().tags == [[(5, "mark")]] * 3


def test_a_frozen_block_keeps_its_first_estimate_until_it_is_reset():
    rng = np.random.default_rng(0)
    run = SeparatorGraph(mix(rng, qpsk(rng, 2, 5 * WINDOW), 3), window=WINDOW)
    run.block.set_frozen(True)
    for expected in 1, 1, 2:
        if expected == 2:
            run.block.reset()
        for source in run.sources:
            source.rewind()
        run.graph.run()
        assert len(run.result().estimates) == expected


def test_commands_arrive_from_any_thread_and_malformed_ones_are_ignored():
    rng = np.random.default_rng(0)
    run = SeparatorGraph(mix(rng, qpsk(rng, 2, WINDOW), 3), repeat=True, window=WINDOW)
    malformed = [pmt.PMT_NIL, pmt.intern("melt"), pmt.to_pmt(3.5), pmt.cons(pmt.to_pmt(1), pmt.to_pmt(2))]
    malformed += [pmt.to_pmt({"freeze": "maybe"}), pmt.to_pmt(np.zeros(3, np.float32))]

    def send(message):
        run.block.to_basic_block()._post(pmt.intern("command"), message)

    def pester():
        for message in malformed:
            send(message)
            run.block.reset()

    run.graph.start(100)
    threads = [threading.Thread(target=pester) for _ in range(2)]
    for thread in threads:
        thread.start()
    for message, frozen in [
        (pmt.intern("freeze"), True),
        (pmt.cons(pmt.intern("freeze"), pmt.PMT_F), False),
        (pmt.to_pmt({"freeze": True, "reset": True}), True),
        (pmt.intern("unfreeze"), False),
    ]:
        send(message)
        wait_until(lambda frozen=frozen: run.block.frozen() == frozen)
    for thread in threads:
        thread.join()
    written = run.block.nitems_written(0)
    wait_until(lambda: run.block.nitems_written(0) > written)
    run.halt()
    assert np.isfinite(run.sinks[0].data()).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"channels": 0}, "channels is 0"),
        ({"channels": 257}, "from 1 to 256"),
        ({"channels": 4, "sources": 5}, "sources is 5"),
        ({"channels": 4, "sources": -1}, "sources is -1"),
        ({"channels": 4, "window": 100}, "window is 100"),
        ({"channels": 4, "window": 2**30}, "window is"),
        ({"channels": 4, "method": "magic"}, "magic"),
        ({"channels": 4, "method": "mdsobi"}, "images"),
        ({"channels": 4, "idle": "hum"}, "idle is 'hum'"),
        ({"channels": 4, "array": "circle:1", "frequency": -1}, "frequency is -1"),
        ({"channels": 65, "method": "jade"}, "at most 64"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        sparsefusion.separator_cc(**arguments)


def test_a_port_is_zero_through_pauses_longer_than_its_buffer():
    rng = np.random.default_rng(0)
    sources = qpsk(rng, 2, 120 * WINDOW)
    on_air = np.arange(sources.shape[1]) // WINDOW % 60 < 5
    sources[1] *= on_air
    outputs = separate(mix(rng, sources, 3), window=WINDOW).outputs
    assert any(np.array_equal(output != 0, on_air) for output in outputs)
