"""The simulated scenes hold what their truth says."""

import numpy as np
import pytest
from gnuradio.sparsefusion.simulation import air, aircraft, band


def test_each_station_comes_from_its_azimuth_at_its_frequency():
    heard = band.crowded_band(seconds=0.05)
    spectra = np.fft.fft(heard.received, axis=0)
    frequencies = np.fft.fftfreq(len(spectra), 1 / heard.rate)
    beams = np.array([air.steering(heard.positions, heard.frequency, azimuth) for azimuth in range(360)])
    voices = [sent for sent in heard.transmissions if sent.label == "voice"]
    assert len(voices) == 3
    for sent in voices:
        powers = np.abs(spectra[abs(frequencies - sent.offset) < sent.width / 2] @ beams.conj().T) ** 2
        assert air.degrees_apart(powers.sum(axis=0).argmax(), sent.azimuth) < 5


def test_a_seed_gives_the_same_emitters_for_any_array():
    one, two = (band.crowded_band(antennas, seconds=0.05).transmissions for antennas in (1, 2))
    assert one == two


def test_a_replys_pulses_spell_its_message():
    heard = aircraft.sky(1, seconds=0.01, per_second=500)
    sent = next(reply for reply in heard.transmissions if reply.message)
    halves = sent.start + 1e-6 * (8.45 + np.arange(224) / 2)
    envelope = np.interp(halves * heard.rate, np.arange(len(heard.received)), abs(heard.received[:, 0]))
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(sent.message), np.uint8))
    assert np.mean((envelope[::2] > envelope[1::2]) == bits) == pytest.approx(1, abs=0.05)
