"""Still transmitters that share a band, or lie side by side, each come out once and clean."""

from dataclasses import dataclass

import numpy as np
import pytest
from event_graphs import FREQUENCY, RING
from gnuradio.sparsefusion import scan
from gnuradio.sparsefusion.simulation import air, transmitters
from scipy import signal


@dataclass
class Sender:
    kind: str
    rate: float  # at which its wave is made, which is about eight times its bandwidth
    level_db: float  # over the noise in the whole band
    azimuth: float
    on: tuple[float, float]
    offset: float = 20e3


def sent_by(rng, sender, rate, seconds):
    wave = transmitters.CONTINUOUS[sender.kind](rng, sender.rate, seconds)
    wave = transmitters.tuned(rng, signal.resample(wave, round(rate * seconds)), rate, sender.offset)
    times = np.arange(len(wave)) / rate
    return 10 ** (sender.level_db / 20) * wave * ((times >= sender.on[0]) & (times < sender.on[1]))


def scanned(seed, rate, seconds, *senders):
    rng = np.random.default_rng(seed)
    waves = [sent_by(rng, each, rate, seconds) for each in senders]
    received = transmitters.noise(rng, len(waves[0]) * len(RING)).reshape(-1, len(RING))
    for wave, each in zip(waves, senders, strict=True):
        received += np.outer(wave, RING.response(FREQUENCY, each.azimuth))
    return scan(received, rate, frequency=FREQUENCY, array=RING), waves


def likeness_db(event, wave, rate):
    """The power of what is that wave in an event's signal, to that of the rest."""
    step = round(rate / event.signal_rate)
    part = wave[round(event.start * rate) :][: len(event.signal) * step]
    turned = part * np.exp(-2j * np.pi * event.offset / rate * np.arange(len(part)))
    own = signal.resample_poly(turned, 1, step)
    share = abs(np.vdot(own, event.signal[: len(own)])) ** 2 / np.vdot(own, own).real
    return 10 * np.log10(share / (np.vdot(event.signal, event.signal).real - share))


def check_each_is_one_event(seed, rate, seconds, senders, least_db):
    events, waves = scanned(seed, rate, seconds, *senders)
    assert len(events) == len(senders)
    for wave, sender in zip(waves, senders, strict=True):
        event = min(events, key=lambda each: air.degrees_apart(each.azimuth, sender.azimuth))
        assert event.azimuth == pytest.approx(sender.azimuth, abs=4)
        assert (event.start, event.start + event.duration) == pytest.approx(sender.on, abs=0.01)
        assert likeness_db(event, wave, rate) > least_db


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("rate", "apart_db"), [(8e3, 12), (32e3, 21)])
def test_narrow_ones_are_parted_on_all_their_time(seed, rate, apart_db):
    senders = [Sender("QPSK", rate, apart_db, 40, (0.1, 1)), Sender("QPSK", rate, 0, 170, (0.1, 1))]
    check_each_is_one_event(seed, 128e3, 1.1, senders, 11)


@pytest.mark.parametrize("hertz", [3, 5])
def test_voices_whose_carriers_beat_slowly_are_two_transmissions(hertz):
    senders = [Sender("AM", 128e3, 12, 40, (0.1, 1)), Sender("AM", 128e3, 10, 170, (0.1, 1), 20e3 + hertz)]
    check_each_is_one_event(0, 128e3, 1.1, senders, 12)


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_one_may_start_late_in_the_block_in_which_another_began(seed):
    senders = [Sender("QPSK", 9.6e6, 20, 40, (0.001, 0.09)), Sender("QPSK", 9.6e6, 15, 170, (0.016, 0.08))]
    check_each_is_one_event(seed, 2.4e6, 0.1, senders, 15)


def test_a_brief_packet_at_a_longer_ones_start_is_its_own():
    senders = [Sender("QPSK", 2.4e6, 25, 40, (0.03, 0.09)), Sender("OFDM", 2.4e6, 5, 170, (0.03, 0.04))]
    check_each_is_one_event(0, 2.4e6, 0.1, senders, 12)


@pytest.mark.parametrize("degrees", [1, 1.5])
def test_two_that_are_too_close_for_a_null_are_still_heard(degrees):
    senders = [Sender(kind, 250e3, 35, 40 + k * degrees, (0, 0.3)) for k, kind in enumerate(["QPSK", "FM"])]
    events, _ = scanned(0, 250e3, 0.3, *senders)
    assert max(event.duration for event in events) == pytest.approx(0.3, abs=0.01)


def test_a_filter_for_most_of_the_band_still_keeps_a_neighbour_out():
    senders = [
        Sender("QPSK", 1e6, 20, 40, (0.05, 0.25), -30e3),
        Sender("FM", 64e3, 20, 40.5, (0.01, 0.29), 95e3),
    ]
    check_each_is_one_event(0, 250e3, 0.3, senders, 20)


def test_a_transmitters_own_wideband_noise_is_no_event():
    rng, rate = np.random.default_rng(0), 250e3
    wave = sent_by(rng, Sender("FM", 64e3, 45, 40, (0.05, 0.45)), rate, 0.5)
    wave += transmitters.noise(rng, len(wave), 8) * (wave != 0)
    received = transmitters.noise(rng, len(wave) * len(RING)).reshape(-1, len(RING))
    received += np.outer(wave, RING.response(FREQUENCY, 40))
    [event] = scan(received, rate)
    assert event.offset == pytest.approx(20e3, abs=1e3)
