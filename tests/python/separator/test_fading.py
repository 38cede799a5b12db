"""Channels that move, and sources that look like a receiver's faults."""

import numpy as np
import pocsag
import pytest
from gnuradio.sparsefusion.simulation import fading, transmitters
from gnuradio.sparsefusion.simulation.scenes import white
from scipy import signal
from separator_graph import mix, purity_db, qpsk, separate


def loss_db(scene, segment=fading.SEGMENT):
    """Against the ideal receiver, of the source that loses most."""
    rows = scene.ideal, separate(scene.received).outputs
    ideal, ours = (fading.best_sinrs_db(each, scene, segment) for each in rows)
    return np.max(ideal - ours)


@pytest.mark.parametrize("name", fading.SCENES)
def test_each_source_stays_on_one_port_within_2_db_of_the_ideal_receiver(name):
    scene = fading.SCENES[name](np.random.default_rng(0), 140_000)
    result = separate(scene.received)
    scene.scored[:, :33_000] = False
    segment = 35_000 if name.startswith("AM") else fading.SEGMENT  # a gain must outlast the carriers' beat
    ideal, ours = (fading.best_sinrs_db(rows, scene, segment) for rows in (scene.ideal, result.outputs))
    assert (ours > ideal - 2).all()
    assert np.mean(np.count_nonzero(result.outputs[:, 33_000:], axis=0) != len(scene.sources)) < 0.05
    if name == "deep fades":
        assert all(estimate["moving"] and estimate["memory"] < 4096 for estimate in result.estimates)


# Each showed a kind of failure: a pause on a slow channel, a false alarm for like Gaussians, motion
# hidden by carriers, two sources that trade tracks, a skew under fading, keyed twins, a silent window,
# a ghost's track in a deep fade, slow fading taken for echoes (twice), a noise track that holds a port.
ONCE_FAILED = [65, 179, 373, 344, 584, 727, 674, 889, 273, 480, 538, 781]
# Strong noise with no spare antenna, a source split into an early and a late part, a second source
# taken for the noise, close carriers found in another order, ports exchanged because a third source
# took a track, a follower that gave way while the channel still moved.
ONCE_FAILED += [811, 3921, 588, 3497, 3026, 1323]
# A strong source that the pauses of a weak one split in two.
ONCE_FAILED += [9213, 9461, 10161, 12484, 12696]
# Like Gaussians beside a third source that pauses, keyed twins taken for Gaussians, and two sources
# whose even mixtures were taken for the noise.
ONCE_FAILED += [21034, 10277, 21872, 10069]
# Strong noise in the whitening taken for echoes, and a skew that fading biased.
ONCE_FAILED += [9021, 31477]
# The early and late halves of a moving source taken for two that take turns.
ONCE_FAILED += [12557, 43395, 30488]
# A source that changed its port when the channels were realigned, or first moved during its pause.
ONCE_FAILED += [52708, 53474]


@pytest.mark.parametrize("seed", [*range(16), *ONCE_FAILED])
def test_no_source_of_a_random_scene_is_worse_than_at_its_best_antenna(seed):
    scene, words = fading.random_scene(np.random.default_rng(seed), 100_000)
    antennas, ours = (
        fading.best_sinrs_db(rows, scene) for rows in (scene.received, separate(scene.received).outputs)
    )
    assert (ours > antennas - 1).all(), words


@pytest.mark.parametrize(
    "seed", [303, 62], ids=["one fading voice is not two carriers", "a weak source shows once another stops"]
)
def test_a_random_scene_comes_within_3_db_of_the_ideal_receiver(seed):
    scene, words = fading.random_scene(np.random.default_rng(seed), 100_000)
    assert loss_db(scene) < 3, words


def test_like_gaussians_with_no_spare_antenna_keep_their_ports():
    scene, _ = fading.random_scene(np.random.default_rng(3064), 100_000)
    assert fading.best_sinrs_db(separate(scene.received).outputs, scene).min() > 5


@pytest.mark.parametrize("changes", [False, True], ids=["still channel", "another channel"])
def test_what_one_pause_showed_of_like_gaussians_holds_until_the_channel_changes(changes):
    rng = np.random.default_rng(1)
    waves = white(rng, 2, 120_000)
    waves[0, 4000:8000] = 0
    received = mix(rng, waves, 4)
    if changes:
        received[:, 65_536:] = mix(rng, waves, 4)[:, 65_536:]
    result = separate(received)
    assert purity_db(result.outputs[:, :65_536], waves[:, :65_536]) > 20
    assert result.estimates[-1]["separated"] != changes
    assert changes or purity_db(result.outputs, waves) > 20


# From 6 on, two or three of them also start or stop together.
@pytest.mark.parametrize("seed", [4, 69, 174, 195, 6, 12, 54, 72, 132])
def test_bursts_that_take_turns_on_a_still_channel_are_not_one_source_that_moves(seed):
    rng = np.random.default_rng(seed)
    on_air = np.repeat(rng.random((3, 20)) < 1 / 3, 5000, axis=1)
    kinds = {"QPSK": 0, "FM": 0.02, "BPSK": -0.05}
    waves = [fading.wave(rng, kind, 100_000, offset) for kind, offset in kinds.items()] * on_air
    scene = fading.receive(rng, waves, [fading.rice(rng, 5, 0, 0, 100_000) for _ in waves], 20)
    scene.scored = on_air
    assert loss_db(scene) < 3


def test_weak_fading_sources_from_nearly_one_direction_get_minimum_variance_weights():
    rng = np.random.default_rng(0)
    paths = [3 + 1.35 * fading.rice(rng, 2, 0, 3e-5, 60_000) for _ in range(2)]
    waves = [fading.wave(rng, "FM", 60_000, 0.08), fading.wave(rng, "FSK", 60_000, -0.05)]
    assert loss_db(fading.receive(rng, waves, paths, 0)) < 1


@pytest.mark.parametrize("hertz", [1, 5])
@pytest.mark.parametrize("direct", [0, 5], ids=["Rayleigh", "Rice"])
def test_one_port_decodes_as_many_pages_as_the_best_antenna(direct, hertz):
    rng = np.random.default_rng(hertz + direct)
    wave = np.concatenate([np.append(pocsag.page(100 + n), np.zeros(20_000)) for n in range(4)])
    path = fading.rice(rng, 3, direct, hertz / pocsag.RATE, len(wave))
    received = fading.receive(rng, [wave], [path], 3).received
    outputs = separate(received).outputs
    antenna, port = (
        max(len(pocsag.decode(row)) for row in rows if row.any()) for rows in (received, outputs)
    )
    assert port >= antenna
    assert port == 4


def test_close_carriers_that_first_pass_for_fading_are_separated_by_their_modulation():
    scene = fading.SCENES["AM, close carriers"](np.random.default_rng(9), 100_000)
    assert not any(estimate["moving"] for estimate in separate(scene.received).estimates[2:])


@pytest.mark.parametrize("beat", [4e-6, 1.2e-5])
def test_carriers_that_take_many_windows_to_beat_are_separated(beat):
    rng = np.random.default_rng(0)
    waves = [fading.voice_am(rng, offset, 140_000) for offset in (0.05, 0.05 + beat)]
    paths = [gain * fading.rice(rng, 5, 100, 0, 140_000) for gain in (1, 0.7)]
    scene = fading.receive(rng, waves, paths, 20)
    scene.scored[:, :35_000] = False
    assert loss_db(scene, 35_000) < 1


@pytest.mark.parametrize("windows_before", [3, 0])
def test_still_carriers_are_not_left_to_the_follower_by_one_chance_leak(windows_before):
    rng, length, window = np.random.default_rng(5), 128_000, 16_384
    waves = [
        signal.resample(transmitters.am(rng, 32e3, 2), length) * np.exp(2j * np.pi * tune * np.arange(length))
        for tune in (0.01, 0.01 + 5.5 / window)
    ]
    scene = fading.receive(rng, waves, [gain * fading.rice(rng, 5, 100, 0, length) for gain in (1, 0.25)], 35)
    start = (3 - windows_before) * window  # the fourth window leaks
    moving = [estimate["moving"] for estimate in separate(scene.received[:, start:]).estimates]
    assert not any(moving[2:])


@pytest.mark.parametrize(("doppler", "snr_db"), [(1e-5, 11), (3e-5, 20), (1e-4, 15)])
def test_a_fading_carrier_on_tune_is_not_removed_as_an_offset(doppler, snr_db):
    rng = np.random.default_rng(snr_db)
    path = fading.rice(rng, 4, 10, doppler, 50_000)
    scene = fading.receive(rng, [fading.voice_am(rng, 0, 50_000)], [path], snr_db)
    assert loss_db(scene) < 1


def test_a_weak_source_is_not_taken_for_an_echo_of_two_fading_carriers():
    scene, _ = fading.random_scene(np.random.default_rng(492), 100_000)
    assert fading.best_sinrs_db(separate(scene.received).outputs, scene).min() > 12


def test_the_output_of_a_fading_scene_does_not_depend_on_how_the_stream_is_cut():
    received = fading.SCENES["deep fades"](np.random.default_rng(1), 40_000).received
    np.testing.assert_array_equal(separate(received, chunk=333).outputs, separate(received).outputs)


def test_sources_that_nothing_tells_apart_come_out_as_the_antennas_hear_them():
    rng = np.random.default_rng(0)
    received = mix(rng, white(rng, 2, 40_000), 4)
    result = separate(received)
    assert not any(estimate["separated"] for estimate in result.estimates)
    np.testing.assert_allclose(result.outputs, received, atol=1e-5)


def test_such_sources_in_fading_come_out_as_the_antennas_hear_them_too():
    rng = np.random.default_rng(0)
    paths = [fading.rice(rng, 4, 3, 3e-5, 50_000) for _ in range(2)]
    received = fading.receive(rng, white(rng, 2, 50_000), paths, 20).received
    result = separate(received)
    assert result.estimates[2]["moving"]
    assert not result.estimates[2]["separated"]
    np.testing.assert_allclose(result.outputs[:, 20_000:], received[:, 20_000:], atol=1e-4)


def test_a_source_that_can_be_told_from_such_a_pair_is_still_separated():
    rng = np.random.default_rng(1)
    sources = np.vstack([white(rng, 2, 40_000), qpsk(rng, 1, 40_000)])
    assert purity_db(separate(mix(rng, sources, 5)).outputs, sources[2:]) > 20


@pytest.mark.parametrize(("sources", "lines"), [(2, 0), (3, 1), (4, 1)])
def test_more_sources_than_channels_get_one_log_line(capfd, sources, lines):
    rng = np.random.default_rng(0)
    paths = np.array([np.ones(sources), np.exp(2j * np.pi * (np.arange(sources) + 0.3) / (sources + 1))])
    separate(paths @ qpsk(rng, sources, 100_000) + 0.03 * white(rng, 2, 100_000))
    logged = "".join(capfd.readouterr())
    assert logged.count("\n") == logged.count("more sources than channels") == lines
