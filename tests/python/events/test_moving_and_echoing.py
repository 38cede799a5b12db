"""Transmitters that fade or echo come out of the scanner once, and clean."""

import numpy as np
import pytest
from gnuradio.sparsefusion import scan
from gnuradio.sparsefusion.simulation import echoes, fading, transmitters
from scipy import signal

RATE, OFFSET, ON = 250e3, 40e3, (0.1, 1.5)


def on_air(rng, wave, rate=RATE):
    times = np.arange(len(wave)) / rate
    return transmitters.tuned(rng, wave, rate, OFFSET) * ((times > ON[0]) & (times < ON[1]))


def faded(rng, wave, antennas, direct, hertz):
    path = fading.rice(rng, antennas, direct, hertz / RATE, len(wave))
    return np.repeat(path, fading.STEP, axis=0)[: len(wave)] * wave[:, None]


def echoing(rng, wave, antennas, rate):
    gains = np.array([1, 0.5, 0.3]) * np.exp(2j * np.pi * rng.random((antennas, 3)))
    paths = echoes.path_filters(gains, np.append(0, rng.uniform(3e-6, 30e-6, 2)) * rate)
    return signal.oaconvolve(wave[None], paths, axes=1)[:, echoes.HALF_KERNEL :][:, : len(wave)].T


def with_noise(rng, heard, level_db):
    return (heard + transmitters.noise(rng, heard.size, level_db).reshape(heard.shape)).astype(np.complex64)


def as_in(event, wave, rate=RATE):
    """A wave over an event's time, at its tuning and rate."""
    step = round(rate / event.signal_rate)
    part = wave[round(event.start * rate) :][: len(event.signal) * step]
    return signal.resample_poly(
        part * np.exp(-2j * np.pi * event.offset / rate * np.arange(len(part))), 1, step
    )


def sinr_db(event, wave):
    return fading.sinr_db(event.signal, as_in(event, wave), np.ones(len(event.signal), bool))


def check_is_one_transmission(events):
    assert len({event.source for event in events}) == 1
    assert [event.duration for event in events] == pytest.approx([1, ON[1] - ON[0] - 1], abs=0.01)
    assert [event.offset for event in events] == pytest.approx([OFFSET] * 2, abs=events[0].bandwidth / 10)


@pytest.mark.parametrize(
    ("kind", "antennas", "direct", "hertz"), [("QPSK", 5, 0, 5), ("FSK", 4, 0, 1), ("FM", 3, 5, 3)]
)
def test_a_fading_transmitter_is_one_emitter_with_the_gain_of_all_antennas(kind, antennas, direct, hertz):
    rng = np.random.default_rng(hertz)
    wave = on_air(rng, transmitters.CONTINUOUS[kind](rng, RATE, 1.6))
    events = scan(with_noise(rng, faded(rng, wave, antennas, direct, hertz), 0), RATE)
    check_is_one_transmission(events)
    ideal_db = 10 * np.log10(antennas * RATE / 32e3)  # in the narrowest filter that a signal gets
    assert min(sinr_db(event, wave) for event in events) > ideal_db - 3


@pytest.mark.parametrize("kind", ["AM", "FSK"])
@pytest.mark.parametrize("seed", range(3))
def test_a_strong_transmitter_that_fades_slowly_loses_no_time(kind, seed):
    rng = np.random.default_rng(seed)
    wave = on_air(rng, transmitters.CONTINUOUS[kind](rng, RATE, 1.6))
    events = scan(with_noise(rng, faded(rng, wave, 4, 0, 0.7), -30), RATE)
    check_is_one_transmission([event for event in events if event.bandwidth < RATE / 2])  # not its skirts


def test_two_that_fade_on_one_frequency_are_parted_and_keep_their_numbers():
    rng = np.random.default_rng(0)
    waves = [on_air(rng, transmitters.CONTINUOUS[kind](rng, RATE, 1.6)) for kind in ("QPSK", "FM")]
    events = scan(with_noise(rng, sum(faded(rng, wave, 5, 3, 3) for wave in waves), -10), RATE)
    assert len(events) == 4
    for wave in waves:
        check_is_one_transmission([event for event in events if sinr_db(event, wave) > 15])


WIDE_RATE = 600e3


def programme(rng):
    sound = transmitters.audio(rng, WIDE_RATE / 4, 6.4)
    return np.exp(0.3j * np.cumsum(sound / sound.std()))


def tone(rng):
    hertz, times = rng.uniform(800, 2000), np.arange(round(1.6 * WIDE_RATE)) / WIDE_RATE
    return np.exp(75e3j / hertz * np.sin(2 * np.pi * hertz * times))


@pytest.mark.parametrize(
    ("messages", "antennas", "dead", "seed"),
    [
        ([programme], 4, [], 1),
        ([programme], 4, [1], 4),
        ([programme, programme], 4, [], 2),
        ([programme, programme], 2, [], 4),
        ([tone, tone], 4, [], 0),
    ],
)
def test_a_stations_echoes_are_part_of_it(messages, antennas, dead, seed):
    rng, rate = np.random.default_rng(seed), WIDE_RATE
    waves = [on_air(rng, message(rng), rate) for message in messages]
    samples = with_noise(rng, sum(echoing(rng, wave, antennas, rate) for wave in waves), -25)
    samples[:, dead] = 0
    events = scan(samples, rate)
    assert len(events) == 2 * len(waves)
    for wave in waves:
        scores = [echoes.recovered_db(event.signal[None], as_in(event, wave, rate)) for event in events]
        check_is_one_transmission([event for event, score in zip(events, scores, strict=True) if score > 20])


def test_a_narrow_sender_in_an_echoing_stations_band_is_its_own_emitter():
    rng, rate = np.random.default_rng(0), WIDE_RATE
    station = echoing(rng, on_air(rng, programme(rng), rate), 4, rate)
    narrow = on_air(rng, np.exp(0.02j * np.cumsum(transmitters.audio(rng, rate / 4, 6.4))), rate)
    narrow *= 0.5 * np.exp(2j * np.pi * 30e3 / rate * np.arange(len(narrow)))
    events = scan(with_noise(rng, station + np.outer(narrow, 1j ** rng.uniform(0, 4, 4)), -25), rate)
    assert len({event.source for event in events}) == 2
    assert [event.offset for event in events if event.bandwidth < 25e3] == pytest.approx([70e3] * 2, abs=1e3)
