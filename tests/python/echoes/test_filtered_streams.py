"""The separator and canceller blocks among echoes."""

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import echoes, scenes
from graph_support import messages
from scipy import signal

WINDOW = 16_384


def run(block, received, most_items=1 << 20):
    """The outputs, and the mixing messages."""
    graph, store = gr.top_block(), blocks.message_debug()
    sinks = [blocks.vector_sink_c() for _ in range(block.output_signature().max_streams())]
    for port, samples in enumerate(received):
        graph.connect(blocks.vector_source_c(samples), (block, port))
    for port, sink in enumerate(sinks):
        graph.connect((block, port), sink)
    graph.msg_connect(block, "mixing", store, "store")
    graph.run(most_items)
    return np.array([sink.data() for sink in sinks], np.complex64), list(map(pmt.to_python, messages(store)))


def separate(received, most_items=1 << 20, **settings):
    return run(sparsefusion.separator_cc(len(received), **settings), received, most_items)


@pytest.fixture(scope="module")
def links():
    return echoes.SCENES["two links"](np.random.default_rng(0))


@pytest.mark.parametrize("name", echoes.SCENES)
def test_sources_are_counted_and_come_out_near_the_ideal(name):
    scene = echoes.SCENES[name](np.random.default_rng(0))
    outputs, _ = separate(scene.received)
    late = slice(3 * WINDOW, None)
    live = outputs[outputs.any(axis=1), late]
    ideal = [min(echoes.recovered_db(scene.received[:, late], one[late]), 20) for one in scene.sources]
    assert len(live) == len(scene.sources)
    assert max(ideal - echoes.matched_db(live, scene.sources[:, late])) < 2


@pytest.mark.parametrize(("antennas", "seed"), [(3, 0), (3, 1), (3, 7006), (2, 13), (2, 15), (2, 27)])
def test_two_fm_stations_demodulate_cleanly(antennas, seed):
    outputs, _ = separate(echoes.fm_stations(np.random.default_rng(seed), antennas).received)
    stations = outputs[outputs.any(axis=1), 200:-200]
    assert len(stations) == 2
    for tone in 1000, 1700:
        assert max(echoes.sinad_db(station, tone) for station in stations) > 30


@pytest.mark.parametrize(("antennas", "seed"), [(4, 101), (2, 1033), (2, 1094)])
def test_periodic_stations_are_not_taken_for_a_lost_block(antennas, seed):
    received = echoes.fm_stations(np.random.default_rng(seed), antennas).received[:, : WINDOW + 80]
    outputs, (estimate, *_) = separate(received)
    assert not any(estimate["delays"])
    assert outputs.any(axis=1).sum() == 2


def test_on_off_keying_keeps_its_delay_and_phase_from_window_to_window():
    rng = np.random.default_rng(0)
    keys = signal.lfilter(np.ones(3), 1, np.repeat(rng.integers(0, 2, scenes.LENGTH // 8), 8))
    waves = [scenes.on_air(rng, keys, 0.03)[: 4 * WINDOW], scenes.qpsk(rng)[: 4 * WINDOW]]
    outputs, estimates = separate(with_echoes(rng, waves, 4, -20).received)
    assert ["unmixing_filters" in estimate for estimate in estimates] == [True] * 4
    assert max(abs(np.corrcoef(one, waves[0])[0, 1]) for one in outputs[outputs.any(axis=1)]) > 0.98


def test_values_do_not_depend_on_how_the_stream_is_cut(links):
    received = links.received[:, : 2 * WINDOW + 30].copy()
    received[1, 20_000] = np.nan
    whole, _ = separate(received)
    assert whole.shape == received.shape
    assert np.isfinite(whole).all()
    assert np.array_equal(whole, separate(received, 97)[0])


def test_the_message_carries_the_filters(links):
    outputs, (*_, last) = separate(links.received, taps=41)
    filters, start = np.array(last["unmixing_filters"]), last["sample"]
    assert filters.shape == (4, 4, 41)
    for port in last["ports"]:
        wanted = signal.oaconvolve(links.received, filters[port], "same", axes=1).sum(axis=0)
        assert np.allclose(outputs[port, start:-20], wanted[start:-20] + last["offsets"][port], atol=1e-3)
        turns = np.exp(-2j * np.pi * last["frequencies"][port] * np.arange(-20, 21))
        assert np.allclose(last["unmixing"][port], filters[port] @ turns, atol=1e-3)


def test_skew_is_left_to_the_alignment():
    scene = scenes.HARDWARE["skewed clocks"](np.random.default_rng(0))
    assert all("unmixing_filters" not in estimate for estimate in separate(scene.received)[1])


def test_a_frozen_block_keeps_its_filters(links):
    block = sparsefusion.separator_cc(4)
    block.set_frozen(True)
    outputs, estimates = run(block, links.received)
    assert len(estimates) == 1
    assert echoes.matched_db(outputs, links.sources).min() > 18


def test_one_tap_is_one_matrix(links):
    _, estimates = separate(links.received[:, :WINDOW], taps=1)
    assert estimates
    assert all("unmixing_filters" not in estimate for estimate in estimates)


def test_a_source_gets_its_port_back_after_a_pause():
    rng = np.random.default_rng(0)
    on_air = np.repeat([1, 1, 0, 0, 1, 1], WINDOW)
    waves = [scenes.qpsk(rng)[: len(on_air)] * on_air, scenes.fm(rng)[: len(on_air)]]
    scene = echoes.indoors(rng, waves, 3, 2)
    outputs, _ = separate(scene.received)
    assert sorted(outputs.any(axis=1)) == [False, True, True]
    assert outputs[:, 2 * WINDOW : 4 * WINDOW].any(axis=1).sum() == 1
    assert echoes.matched_db(outputs, scene.sources).min() > 17


def test_filters_follow_channels_that_are_far_out_of_step(links):
    received = np.array([np.roll(row, lag) for row, lag in zip(links.received, (0, 50, -40, 0), strict=True)])
    outputs, _ = separate(received)
    assert echoes.matched_db(outputs[:, WINDOW:-100], links.sources[:, WINDOW:-100]).min() > 18


def test_one_matrix_takes_over_when_the_echoes_end(links):
    flat = scenes.white(np.random.default_rng(0), 4, 2) @ links.sources
    flat += 0.05 * scenes.white(np.random.default_rng(1), *flat.shape)
    _, estimates = separate(np.hstack([links.received[:, : 2 * WINDOW], flat]))
    assert "unmixing_filters" in estimates[0]
    assert "unmixing_filters" not in estimates[-1]


def test_the_canceller_keeps_a_signal_below_the_noise():
    scene = echoes.unlike_receivers(np.random.default_rng(0), wanted_db=-30)
    cleaned, _ = run(sparsefusion.canceller_cc(4), scene.received)
    assert cleaned[:, 200:-200].var(axis=1).max() < 2 * 10**-2.5
    ideal = echoes.recovered_db(scene.received, scene.sources[1])
    assert echoes.recovered_db(cleaned[:, 200:-200], scene.sources[1, 200:-200]) > ideal - 1


def test_the_canceller_works_beside_a_dead_channel():
    scene = echoes.unlike_receivers(np.random.default_rng(0), wanted_db=-30)
    scene.received[1] = 0
    cleaned, _ = run(sparsefusion.canceller_cc(4), scene.received[:, : 2 * WINDOW])
    over_noise = cleaned[:, 200:-200].var(axis=1) / 10**-2.5
    assert list(over_noise > 0.1) == [True, False, True, True]
    assert over_noise.max() < 2


def test_the_canceller_removes_only_the_source_asked_for():
    rng = np.random.default_rng(0)
    scene = echoes.indoors(rng, [scenes.fm(rng), scenes.qpsk(rng)], 3, 2, first_gain_db=15)
    cleaned, _ = run(sparsefusion.canceller_cc(3, sources=1), scene.received)
    assert min(echoes.recovered_db(one[200:-200], scene.sources[1, 200:-200]) for one in cleaned) > 14


@pytest.mark.parametrize(
    ("block", "settings", "message"),
    [
        ("separator_cc", {"taps": 2}, "taps is 2"),
        ("separator_cc", {"taps": 201, "window": 4096}, "window is 4096"),
        ("separator_cc", {"taps": 33, "causal": True}, "causal"),
        ("separator_ff", {"taps": 33}, "real"),
    ],
)
def test_bad_lengths_are_refused(block, settings, message):
    with pytest.raises(ValueError, match=message):
        getattr(sparsefusion, block)(4, **settings)


def with_echoes(rng, waves, antennas, echo_db):
    gains = [1, 10 ** (echo_db / 20), 10 ** (echo_db / 20)]
    phases = np.exp(2j * np.pi * rng.random((len(waves), antennas, 3)))
    paths = [echoes.path_filters(gains * one, np.append(0, rng.uniform(1, 12, 2))) for one in phases]
    return echoes.receive(rng, waves, paths, 30)


@pytest.mark.parametrize("seed", range(3))
def test_under_one_matrix_a_source_s_echoes_take_no_port_and_add_to_its_power(seed):
    rng = np.random.default_rng(seed)
    scene = with_echoes(rng, [scenes.qpsk(rng)[:WINDOW]], 5, -8)
    outputs, (estimate, *_) = separate(scene.received, taps=1)
    (port,) = np.flatnonzero(outputs.any(axis=1))
    gain = outputs[port].var() / np.sum(np.abs(estimate["unmixing"][port]) ** 2)
    assert gain > 0.9 * np.linalg.eigvalsh(np.cov(scene.received))[-1]  # the best of all beams


@pytest.mark.parametrize("seed", range(3))
def test_under_one_matrix_a_link_as_weak_as_another_s_echoes_is_a_source(seed):
    rng = np.random.default_rng(seed)
    scene = with_echoes(rng, [10 * scenes.fm(rng, 0)[:WINDOW], scenes.qpsk(rng)[:WINDOW]], 6, -20)
    outputs, _ = separate(scene.received, taps=1)
    assert outputs.any(axis=1).sum() == 2
    assert echoes.matched_db(outputs[outputs.any(axis=1)], scene.sources).min() > 15


@pytest.mark.parametrize("seed", range(3))
def test_under_one_matrix_noise_like_bursts_keep_their_echoes_and_their_clipping(seed):
    rng = np.random.default_rng(seed)
    waves = np.array([scenes.noise_like(rng, 0.8)[:WINDOW] for _ in range(2)])
    waves[0, 11_000:] = waves[1, :5000] = 0
    scene = with_echoes(rng, waves, 8, -20)
    clipped = scene.received / np.maximum(np.abs(scene.received) / 2.5, 1)
    outputs, _ = separate(clipped, taps=1)
    assert outputs.any(axis=1).sum() == 2
    assert echoes.matched_db(outputs[outputs.any(axis=1)], scene.sources).min() > 15
