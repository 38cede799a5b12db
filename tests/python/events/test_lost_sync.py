"""Receivers that have lost sync are put back in step, and no others are touched."""

import numpy as np
import pytest
from event_graphs import FREQUENCY, RING
from gnuradio.sparsefusion import BandScanner
from gnuradio.sparsefusion.simulation import band, transmitters
from scipy import fft

RATE = 1e6


def heard(rng, seconds, *placed):
    """QPSK at each (samples per symbol, offset, azimuth), 25 dB above the noise in the whole band."""
    received = transmitters.noise(rng, round(seconds * RATE) * 5, -25).reshape(-1, 5)
    for sps, offset, azimuth in placed:
        wave = transmitters.linear(rng, RATE, seconds, levels=[-1, 1], quadrature=True, sps=sps)
        received += np.outer(transmitters.tuned(rng, wave, RATE, offset), RING.response(FREQUENCY, azimuth))
    return received


def lagged(received, lags):
    return fft.ifft(
        fft.fft(received, axis=0) * np.exp(-2j * np.pi * np.outer(fft.fftfreq(len(received)), lags)), axis=0
    )


def scanned(received, rate=RATE):
    scanner = BandScanner(rate, 5, frequency=FREQUENCY, array=RING)
    return scanner.feed(received) + scanner.finish(), scanner.warnings


@pytest.mark.parametrize(
    "lags", [[0, 0, 4096, 0, -4096], [700, 0, 0, 0, 0], [0, 45, -9, 0, 3], [0, 288.4, 0, 0, 1.3]]
)
def test_channels_are_realigned_from_the_start(lags):
    received = heard(np.random.default_rng(0), 0.1, (8, 100e3, 40), (8, 110e3, 130), (12, -200e3, 300))
    events, [warning] = scanned(lagged(received, lags))
    whole = [event.azimuth for event in events if event.duration > 0.09]
    assert sorted(whole) == pytest.approx([40, 130, 300], abs=1.5)
    assert sum(event.duration for event in events) < 0.301
    assert "out of step" in warning


def test_a_narrow_signal_is_enough_to_be_heard_once():
    events, _ = scanned(lagged(heard(np.random.default_rng(1), 0.1, (80, 50e3, 40)), [0, 0, 3000, 0, 0]))
    assert len(events) == 1


def test_a_slip_while_running_is_mended_within_a_second():
    received = heard(np.random.default_rng(2), 1.6, (8, 100e3, 40))
    received[200_000:-1000, 3] = received[201_000:, 3]
    events, _ = scanned(received[:-1000])
    last = [event for event in events if event.start + event.duration > 1.2]
    assert {event.source for event in last} == {last[0].source}
    assert last[-1].azimuth == pytest.approx(40, abs=1)


def test_channels_in_step_are_left_alone_whatever_is_on_the_air():
    rng = np.random.default_rng(3)
    packet = transmitters.CONTINUOUS["QPSK"](rng, RATE, 0.001)
    repeating = np.outer(np.tile(packet, 100), [1, 1, 1, 1, 1])
    cancelling = np.outer(transmitters.CONTINUOUS["QPSK"](rng, RATE, 0.1), [1, -1, 1, -1, 1])
    neighbours = heard(rng, 0.1, (8, 0, 40), (8, 60e3, 55), (8, 125e3, 70))
    tones = [
        np.outer(np.exp(1j * w * np.arange(100_000)), RING.response(FREQUENCY, 99 * w)) for w in (1, 1.01)
    ]
    for received in repeating + cancelling, neighbours, sum(tones):
        assert scanned(received + heard(rng, 0.1))[1] == []
    assert scanned(band.crowded_band(seconds=0.2).received, band.RATE)[1] == []
