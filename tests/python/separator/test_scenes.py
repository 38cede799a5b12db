import numpy as np
import pytest
from gnuradio.sparsefusion.simulation import scenes, scores
from scipy import signal
from separator_graph import WINDOW, mix, purity_db, qpsk, separate


@pytest.mark.parametrize("name", [*scenes.SCENES, *scenes.HARDWARE])
def test_each_scene_is_within_1_db_of_the_ideal_receiver(name):
    scene = (scenes.SCENES | scenes.HARDWARE)[name](np.random.default_rng(100))
    result = separate(scene.received)
    assert scores.score(scene, result.outputs).good()
    assert result.estimates[-1]["delays"].any() == name.startswith("skewed")


@pytest.mark.parametrize("seed", [7, 49, 59])
def test_alignment_crosses_the_plateau_that_a_jammers_echo_makes(seed):
    scene = scenes.HARDWARE["skewed jammer"](np.random.default_rng(seed))
    assert scores.score(scene, separate(scene.received).outputs).good()


def test_a_drifting_channel_is_followed_without_a_spare_antenna():
    rng = np.random.default_rng(0)
    scene = scenes.receive(rng, [scenes.qpsk(rng), scenes.fm(rng, 0.02)], 2, turns=0.25)
    assert scores.score(scene, separate(scene.received).outputs).good()


def bursts(rng, starts, length, total):
    sources = np.zeros((len(starts), total), complex)
    for source, start, wave in zip(sources, starts, qpsk(rng, len(starts), length), strict=True):
        source[start : start + length] = wave
    return sources


def test_bursts_are_separated_from_their_first_sample():
    rng = np.random.default_rng(1)
    sources = bursts(rng, [20_000, 20_500], 2000, 50_000)
    outputs = separate(mix(rng, sources, 4)).outputs
    assert purity_db(outputs[:, 20_000:20_600], sources[:, 20_000:20_600]) > 20
    assert not outputs[2:].any()
    assert not outputs[:, :16384].any()


def test_gaussian_sources_of_one_spectrum_are_separated_by_a_short_pause():
    rng = np.random.default_rng(2)
    sources = scenes.white(rng, 2, WINDOW)
    sources[0, 100:260] = sources[1, 260:420] = 0
    assert purity_db(separate(mix(rng, sources, 4), sources=2).outputs, sources) > 20


def test_echoes_of_strong_sources_are_not_counted_and_do_not_split_them():
    rng = np.random.default_rng(3)
    sources = np.exp(0.5j * np.pi * rng.integers(4, size=(2, 16384)))
    received = mix(rng, sources, 6, noise=0.003)
    for lag in -1, 1:
        received += 0.03 * scenes.white(rng, 6, 2) @ np.roll(sources, lag, axis=1)
    result = separate(received)
    assert result.estimates[0]["sources"] == 2
    assert purity_db(result.outputs, sources) > 20


@pytest.mark.parametrize("method", ["auto", "amuse", "sobi", "fobi", "jade", "nonstationary", "sparse"])
@pytest.mark.parametrize("is_complex", [False, True])
def test_every_method_separates_sources_that_meet_every_condition(method, is_complex):
    rng = np.random.default_rng(4)
    time = np.arange(2 * 16384)
    noise = scenes.white(rng, 2, len(time))
    sources = np.array(
        [
            signal.lfilter([1], [1, -0.8], noise[0]) * (time % 4096 < 1024),
            signal.lfilter([1], [1, 0.8], noise[1]) * (time % 6000 > 2000),
        ]
    )
    sources = sources if is_complex else sources.real
    received = mix(rng, sources, 3, noise=0.01)
    result = separate(received if is_complex else received.real, method=method)
    assert purity_db(result.outputs, sources) > 20


def test_the_mixing_message_rebuilds_the_channels():
    rng = np.random.default_rng(5)
    received = mix(rng, qpsk(rng, 2, 16384), 3, noise=1e-3)
    result = separate(received)
    [estimate] = result.estimates
    assert (estimate["sample"], estimate["sources"], list(estimate["ports"])) == (0, 2, [0, 1])
    np.testing.assert_allclose(np.array(estimate["mixing"]) @ result.outputs, received, atol=0.05)
    np.testing.assert_allclose(np.array(estimate["unmixing"]) @ received, result.outputs, atol=1e-4)


def test_a_given_number_of_sources_takes_the_strongest_and_fills_every_port():
    rng = np.random.default_rng(6)
    sources = qpsk(rng, 3, 40_000) * [[1], [1], [0.2]]
    assert purity_db(separate(mix(rng, sources, 4, 0.01), sources=2).outputs, sources[:2]) > 20
    outputs = separate(mix(rng, sources[:1], 4), sources=2).outputs
    assert outputs.all()
    assert purity_db(outputs[:1], sources[:1]) > 25


@pytest.mark.parametrize("seed", range(4))
def test_sources_30_db_apart_get_their_ports_back_as_they_come_and_go(seed):
    rng = np.random.default_rng(seed)
    on_air = np.repeat(rng.random((3, 40)) < 0.3, 2500, axis=1)
    sources = qpsk(rng, 3, 100_000) * on_air * [[10], [1], [0.3]]
    outputs = separate(mix(rng, sources, 5, noise=0.01), window=WINDOW).outputs
    assert not outputs[3:].any()
    assert purity_db(outputs, sources) > 10


def test_bursts_whose_mixture_has_a_gaussians_kurtosis_are_not_taken_for_noise():
    rng = np.random.default_rng(24)
    sources = qpsk(rng, 3, 100_000) * np.repeat(rng.random((3, 40)) < 0.25, 2500, axis=1)
    assert purity_db(separate(mix(rng, sources, 3), window=WINDOW).outputs, sources) > 15


def test_sources_that_pause_together_are_not_mixed_by_the_noise_in_the_pause():
    rng = np.random.default_rng(7)
    sources = qpsk(rng, 3, 16384)
    sources[:2, :6000] = sources[2, 4000:9000] = 0
    assert purity_db(separate(mix(rng, sources, 4)).outputs, sources) > 20


def test_smooth_and_dependent_real_sources_all_get_a_port():
    time = np.arange(50_000)
    sources = np.array(
        [np.sin(0.05 * time), 0.1 * np.cos(0.05 * time), 0.02 * signal.sawtooth(0.0173 * time)]
    )
    result = separate(np.array([[1, 0.5, 0.2], [0.3, 1, 0.6], [0.4, -0.7, 1]]) @ sources)
    assert {estimate["sources"] for estimate in result.estimates} == {3}
    assert purity_db(result.outputs, sources[2:]) > 20


def test_auto_separates_56_like_sources():
    rng = np.random.default_rng(0)
    sources = np.exp(0.5j * np.pi * rng.integers(4, size=(56, 16384)))
    result = separate(scenes.white(rng, 64, 56) @ sources + 0.03 * scenes.white(rng, 64, 16384), align=False)
    assert purity_db(result.outputs, sources) > 25
    assert result.estimates[0]["converged"]
