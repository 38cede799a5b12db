"""Whole recordings through echoes: sparsefusion.filters, and the estimator that calls it."""

import pickle

import numpy as np
import pytest
from gnuradio.sparsefusion.estimators import SourceSeparation
from gnuradio.sparsefusion.filters import fit_filters
from gnuradio.sparsefusion.simulation import echoes, fading, scenes, transmitters
from gnuradio.sparsefusion.simulation.echoes import distortion_db
from scipy import signal


def error_db(got, wanted):
    return 10 * np.log10(np.sum(np.abs(got - wanted) ** 2) / np.sum(np.abs(wanted) ** 2))


@pytest.fixture(scope="module")
def links():
    rng = np.random.default_rng(0)
    return echoes.indoors(rng, [scenes.qpsk(rng), scenes.bpsk(rng, 4)], 3, 2, length=20_000)


@pytest.fixture(scope="module")
def room():
    return echoes.talkers(np.random.default_rng(0))


def test_each_link_is_less_distorted_than_at_any_antenna(links):
    outputs = fit_filters(links.received.T).sources_of(links.received.T).T
    assert len(outputs) == 2
    for source in links.sources:
        best_antenna = min(distortion_db(antenna, source) for antenna in links.received)
        assert min(distortion_db(output, source) for output in outputs) < min(best_antenna, -10)


@pytest.mark.parametrize(
    "wave",
    [lambda rng: scenes.qam16(rng, 8), lambda rng: scenes.linear(rng, [-3, -1, 1, 3], False, 4, 0.01)],
    ids=["narrow QAM", "ASK"],
)
def test_faint_echoes_leave_little_distortion(wave, monkeypatch):
    monkeypatch.setattr(scenes, "LENGTH", 16_384)
    rng = np.random.default_rng(0)
    gains = [[1, 0.05] * np.exp(2j * np.pi * rng.random((3, 2))) for _ in range(2)]
    paths = [echoes.path_filters(one, np.array([0, 6.5])) for one in gains]
    waves = [wave(rng), scenes.fm(rng)]
    fit = fit_filters(echoes.receive(rng, waves, paths).received.T)
    alone = fit.sources_of(echoes.receive(rng, waves[:1], paths[:1], np.inf).received.T).T
    assert distortion_db(max(alone, key=np.var), waves[0]) < -23


PAIRS = {
    "a real signal": lambda rng: [scenes.linear(rng, [-3, -1, 1, 3], False, 4, 0.01), scenes.qpsk(rng)],
    "FSK": lambda rng: [scenes.fsk(rng), scenes.qpsk(rng)],
    "beside a narrow one": lambda rng: [scenes.qpsk(rng, 2), scenes.qam16(rng, 8)],
}


@pytest.mark.parametrize("name", PAIRS)
def test_no_draw_is_more_distorted_than_at_its_best_antenna(name, monkeypatch):
    monkeypatch.setattr(scenes, "LENGTH", 16_384)
    for rng in map(np.random.default_rng, range(6)):
        waves = PAIRS[name](rng)
        gains = [1, 0.1, 0.1] * np.exp(2j * np.pi * rng.random((2, 4, 3)))
        paths = [echoes.path_filters(one, np.append(0, rng.uniform(1, 12, 2))) for one in gains]
        fit = fit_filters(echoes.receive(rng, waves, paths).received.T)
        alone = echoes.receive(rng, waves[:1], paths[:1], np.inf).received
        output = max(fit.sources_of(alone.T).T, key=np.var)
        assert distortion_db(output, waves[0]) < min(distortion_db(one, waves[0]) for one in alone)


@pytest.mark.parametrize("offset", [0.03, 0.0007], ids=["off tune", "nearly on tune"])
@pytest.mark.parametrize("gaps", [(0, 10, 20), (20, 40)], ids=["even", "sparse"])
@pytest.mark.parametrize(
    "other", [scenes.qpsk, lambda rng: scenes.noise_like(rng, 0.5)], ids=["PSK", "noise"]
)
def test_on_off_keying_is_equalized(other, gaps, offset, monkeypatch):
    monkeypatch.setattr(scenes, "LENGTH", 16_384)
    for rng in map(np.random.default_rng, range(3)):
        scene = echoes.indoors(rng, [scenes.pulses(rng, gaps, offset), other(rng)], 4, 2)
        outputs = fit_filters(scene.received.T).sources_of(scene.received.T).T
        assert len(outputs) == 2
        assert min(distortion_db(one, scene.sources[0]) for one in outputs) < -15


def test_the_beat_of_two_carriers_is_no_keying(monkeypatch):
    monkeypatch.setattr(scenes, "LENGTH", 16_384)
    for rng in map(np.random.default_rng, range(3)):
        voice = scenes.on_air(rng, 1 + 0.4 * scenes.noise_like(rng, 0.15).real, -0.02)
        scene = echoes.indoors(rng, [scenes.pulses(rng, (0, 10, 20), 0.03), voice], 4, 2)
        outputs = fit_filters(scene.received.T, taps=65).sources_of(scene.received.T).T
        assert echoes.matched_db(outputs, scene.sources).min() > 17


@pytest.mark.parametrize("seed", range(3))
def test_spare_antennas_null_a_link_s_strong_echoes(seed, monkeypatch):
    monkeypatch.setattr(scenes, "LENGTH", 16_384)
    rng = np.random.default_rng(seed)
    gains = [[1, 0.3, 0.3] * np.exp(2j * np.pi * rng.random((4, 3))) for _ in range(2)]
    paths = [echoes.path_filters(one, np.array([0, 3.5, 9])) for one in gains]
    waves = [scenes.qpsk(rng), scenes.qpsk(rng, 2)]
    fit = fit_filters(echoes.receive(rng, waves, paths).received.T)
    for wave, path in zip(waves, paths, strict=True):
        alone = fit.sources_of(echoes.receive(rng, [wave], [path], np.inf).received.T).T
        assert distortion_db(max(alone, key=np.var), wave) < -18


@pytest.mark.parametrize("seed", range(4))
def test_an_output_is_in_step_with_its_strongest_path(seed):
    scene = echoes.fm_stations(np.random.default_rng(seed), 4)
    samples = scene.received.T[:16_384]
    for output in fit_filters(samples).sources_of(samples).T:
        near = [np.roll(source[:16_384], lag) for source in scene.sources for lag in (-1, 0, 1)]
        assert np.abs(np.corrcoef(output, near)[0, 1:]).max() > 0.7  # half a sample off gives 0.77


@pytest.mark.parametrize("seed", range(3))
def test_ofdm_s_outermost_carrier_is_no_source_but_a_narrow_link_in_its_place_is(seed, monkeypatch):
    monkeypatch.setattr(scenes, "LENGTH", 65_536)
    rng = np.random.default_rng(seed)
    ofdm = signal.resample_poly(transmitters.ofdm(rng, 2 * scenes.LENGTH, 1, 64), 1, 2)
    waves = [scenes.qpsk(rng, 2), ofdm, 0.3 * scenes.qpsk(rng, 64, 0.25)]
    paths = [echoes.multipath(rng, 4, 1) for _ in waves]
    for count in 2, 3:
        scene = echoes.receive(rng, waves[:count], paths[:count], 35)
        assert len(fit_filters(scene.received.T).unmixing) == count


@pytest.mark.parametrize("offset", [0.03, 0.3], ids=["within its band", "beside it"])
@pytest.mark.parametrize(
    "wave",
    [lambda rng, at: fading.voice_am(rng, at, 16_384), lambda rng, at: scenes.noise_like(rng, 0.03, at)],
    ids=["AM", "noise"],
)
def test_a_weak_narrow_source_is_kept_beside_a_strong_link(wave, offset, monkeypatch):
    monkeypatch.setattr(scenes, "LENGTH", 16_384)
    for rng in map(np.random.default_rng, range(4)):
        paths = [gain * echoes.multipath(rng, 4, 2) for gain in (1, 0.2)]
        scene = echoes.receive(rng, [scenes.qpsk(rng), wave(rng, offset)], paths, 30)
        outputs = fit_filters(scene.received.T).sources_of(scene.received.T).T
        assert len(outputs) == 2
        assert echoes.matched_db(outputs, scene.sources, 256).min() > 10


@pytest.mark.parametrize("fault", ["dead", "deaf", "repeated"])
def test_a_useless_channel_changes_little(links, fault):
    hiss = 0.003 * scenes.white(np.random.default_rng(0), links.received.shape[1])
    extra = {"dead": 0 * hiss, "deaf": hiss, "repeated": 0.7j * links.received[0]}[fault]
    samples = np.insert(links.received, 1, extra, axis=0).T
    outputs = fit_filters(samples).sources_of(samples).T
    assert len(outputs) == 2
    assert echoes.matched_db(outputs, links.sources).min() > 20
    assert len(fit_filters(samples, sources=4).unmixing) == 3


def test_sources_keep_the_power_that_the_antennas_hear(links):
    outputs = fit_filters(links.received.T).sources_of(links.received.T)
    assert outputs.var(axis=0).sum() == pytest.approx(links.received.var(axis=1).mean(), rel=0.15)


def test_a_simulation_with_no_noise_is_counted_and_separated(links):
    rng = np.random.default_rng(0)
    scene = echoes.receive(rng, list(links.sources), [echoes.multipath(rng, 3, 2) for _ in range(2)], np.inf)
    outputs = fit_filters(scene.received.T).sources_of(scene.received.T).T
    assert len(outputs) == 2
    assert echoes.matched_db(outputs, scene.sources).min() > 20


def test_packets_of_noise_are_told_apart_by_their_pauses():
    rng = np.random.default_rng(1)
    keys = np.repeat([[1, 1, 0, 1, 0, 1, 1, 0], [0, 1, 1, 1, 0, 0, 1, 1]], 2500, axis=1)
    scene = echoes.indoors(rng, list(keys * scenes.white(rng, 2, 20_000)), 4, 1)
    outputs = fit_filters(scene.received.T).sources_of(scene.received.T).T
    assert len(outputs) == 2
    assert echoes.matched_db(outputs, scene.sources).min() > 18


@pytest.mark.parametrize(("count", "microphones"), [(2, 2), (3, 3), (2, 6)])
def test_talkers_in_a_room_are_separated(count, microphones):
    scene = echoes.talkers(np.random.default_rng(count), count, microphones)
    outputs = fit_filters(scene.received.T, sources=count).sources_of(scene.received.T).T
    assert echoes.matched_db(outputs, scene.sources, 4096).min() > 9


def test_the_filters_mean_what_they_say(room):
    fit = fit_filters(room.received.T, taps=256)
    centred = room.received - fit.mean[:, None]
    wanted = [signal.oaconvolve(centred, one, axes=1).sum(axis=0)[128:-127] for one in fit.unmixing_filters]
    assert fit.unmixing_filters.shape == (2, 2, 256)
    assert error_db(fit.sources_of(room.received.T).T, np.array(wanted)) < -100


def test_one_matrix_is_left_to_serve_where_it_can(room, links):
    rng = np.random.default_rng(0)
    assert fit_filters(room.sources.T @ [[1, 0.4], [0.6, -1]]) is None
    assert fit_filters(links.sources.T @ scenes.white(rng, 2, 3) + 0.3 * scenes.white(rng, 20_000, 3)) is None
    for dtype in float, complex:
        assert fit_filters(np.zeros((20_000, 2), dtype)) is None
    assert fit_filters(links.received.T[:500]) is None


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_the_unit_does_not_matter(links, scale):
    samples = links.received.T.astype(complex)
    wanted = fit_filters(samples).sources_of(samples)
    assert error_db(fit_filters(scale * samples).sources_of(scale * samples) / scale, wanted) < -25


def test_the_estimator_uses_filters_only_when_asked(room):
    assert SourceSeparation().fit(room.received.T[:20_000]).filters_ is None
    model = pickle.loads(pickle.dumps(SourceSeparation(taps="auto").fit(room.received.T)))
    sources = model.transform(room.received.T)
    assert sources.dtype == np.float32
    assert echoes.matched_db(sources.T, room.sources, 4096).min() > 9
    assert error_db(model.inverse_transform(sources), room.received.T) < -15
    left = [model.remove(room.received.T, k)[:, 0] for k in range(2)]
    assert max(min(error_db(one, source) for one in left) for source in room.sources) < -8


@pytest.mark.parametrize(
    ("shape", "dtype", "settings", "message"),
    [
        ((9000, 2), complex, {"taps": 3}, "taps is 3"),
        ((9000, 2), complex, {"taps": 5000}, "taps is 5000"),
        ((3000, 2), complex, {"taps": 501}, "3000 samples"),
        ((9000, 2), float, {"taps": 4096}, "taps is 4096"),
        ((9000, 9), float, {"taps": 64}, "9 channels"),
        ((9000, 2), float, {"sources": 3}, "sources is 3"),
        ((9000, 2), float, {"taps": -1}, "taps is -1"),
    ],
)
def test_bad_settings_are_named(shape, dtype, settings, message):
    with pytest.raises(ValueError, match=message):
        fit_filters(np.ones(shape, dtype), **settings)


def test_nan_is_refused():
    with pytest.raises(ValueError, match="NaN"):
        fit_filters(np.full((9000, 2), np.nan))
