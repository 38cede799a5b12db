"""What counts as an event."""

import numpy as np
import pmt
import pytest
from event_graphs import RATE, band, device, pdus, verdicts
from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation import transmitters
from gnuradio.sparsefusion.simulation.band import crowded_band
from gnuradio.sparsefusion.simulation.transmitters import CONTINUOUS, DEVICES, heard, noise
from scipy import signal


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def clipped(samples):
    return np.clip(samples.real, -1, 1) + 1j * np.clip(samples.imag, -1, 1)


@pytest.mark.parametrize("name", DEVICES)
@pytest.mark.parametrize(
    ("snr_db", "gain"), [(6, 0.1), (200, 0.1), (25, 4)], ids=["weak", "clean", "clipped"]
)
def test_a_transmission_with_its_repeats_is_one_event(rng, name, snr_db, gain):
    wave = DEVICES[name](rng, RATE)
    samples = clipped(gain * heard(rng, wave, RATE, snr_db, offset_hz=17e3))
    [event] = verdicts(samples + (gain > 1) * noise(rng, len(samples), -20))
    assert event["start"] == pytest.approx(0.05, abs=1e-3)
    assert event["duration"] == pytest.approx(len(wave) / RATE, abs=2e-3)
    assert event["offset"] == pytest.approx(17e3, abs=2e3)


def test_the_pause_decides_what_is_a_repeat(rng):
    wave = DEVICES["door-contact"](rng, RATE)
    samples = band(rng, RATE, 0.3, (wave, 0.05, 0), (wave, 0.17, 0))
    assert len(verdicts(samples)) == 2
    assert len(verdicts(samples, pause=0.15)) == 1


@pytest.mark.parametrize("name", ["doorbell", "power-meter"])
def test_a_recording_may_begin_and_end_mid_transmission(rng, name):
    [event] = verdicts(device(rng, name, margin_s=0)[2000:-2000])
    assert event["start"] < 0.012


RECEIVERS = {
    "flat": ([1], [1]),
    "steep": (signal.firwin(63, 0.8), [1]),
    "narrow": signal.butter(8, 0.68),
    "gentle": signal.butter(1, 0.6),
}


@pytest.mark.parametrize("receiver", RECEIVERS)
def test_noise_and_a_spike_at_0_hz_are_no_event(rng, receiver):
    assert verdicts(signal.lfilter(*RECEIVERS[receiver], noise(rng, 400_000)) + 0.5) == []


def test_noise_that_steps_or_stops_is_no_event(rng):
    lengths = [*[16384] * 20, *rng.integers(10, 20_000, 40)]
    pieces = [noise(rng, length, rng.uniform(-30, 0)) * (rng.random() < 0.7) for length in lengths]
    assert verdicts(np.concatenate(pieces)) == []


@pytest.mark.parametrize("snr_db", [-8, 8])
def test_a_steady_carrier_is_an_event_however_weak(rng, snr_db):
    [event] = verdicts(heard(rng, np.ones(100_000), RATE, snr_db, offset_hz=30e3, margin_s=0))
    assert (event["offset"], event["duration"]) == pytest.approx((30e3, 0.4), rel=0.02)


@pytest.mark.parametrize("kind", ["QPSK", "OFDM"])
def test_a_signal_that_always_fills_most_of_the_band_is_reported_each_second(rng, kind):
    """A Gaussian hump that is this wide and centred would be the receiver's own, so OFDM is off tune."""
    options, offset = {"QPSK": ({"sps": 2}, 0), "OFDM": ({"carriers": 160}, 30e3)}[kind]
    wave = CONTINUOUS[kind](rng, RATE, 2.5, **options)
    events = verdicts(heard(rng, wave, RATE, 15, offset_hz=offset, margin_s=0))
    assert [event["start"] for event in events] == pytest.approx([0, 1, 2], abs=0.02)
    assert all(event["bandwidth"] > 110e3 and abs(event["level"]) < 1 for event in events)


def test_transmissions_at_one_time_on_other_frequencies_are_separate_events(rng):
    rate = 1e6
    placed = [
        (DEVICES["doorbell"](rng, rate), 0.05, -400e3),
        (0.2 * DEVICES["rain-gauge"](rng, rate), 0.05, -330e3),
        (DEVICES["tyre-sensor"](rng, rate), 0.1, -150e3),
        (0.5 * CONTINUOUS["QPSK"](rng, rate, 0.35), 0, 100e3),
        (0.3 * DEVICES["door-contact"](rng, rate), 0.12, 300e3),
    ]
    events = sorted(
        map(pmt.to_python, map(pmt.car, pdus(band(rng, rate, 0.35, *placed), rate))),
        key=lambda e: e["offset"],
    )
    assert [event["offset"] for event in events] == pytest.approx([offset for *_, offset in placed], abs=3e3)
    assert [event["start"] for event in events] == pytest.approx([start for _, start, _ in placed], abs=1e-3)


def test_a_burst_on_top_of_a_wide_signal_is_its_own_event(rng):
    wide = 0.5 * CONTINUOUS["OFDM"](rng, RATE, 0.5, carriers=100)
    samples = band(rng, RATE, 0.5, (wide, 0, 0), (DEVICES["doorbell"](rng, RATE), 0.1, 10e3), noise_db=-25)
    burst, endless = (pmt.to_python(pmt.car(pdu)) for pdu in pdus(samples))
    assert (burst["start"], burst["duration"]) == pytest.approx((0.1, 0.218), abs=0.01)
    assert burst["bandwidth"] < 10e3 < 80e3 < endless["bandwidth"]


def test_a_spur_under_one_tone_does_not_part_the_tones(rng):
    spur = 0.09 * np.ones(50_000)
    samples = band(rng, RATE, 0.2, (spur, 0, 35e3), (DEVICES["tyre-sensor"](rng, RATE), 0.1, 0), noise_db=-10)
    event, steady = sorted(verdicts(samples), key=lambda event: event["duration"])
    assert (event["start"], event["offset"] / 1e6) == pytest.approx((0.1, 0), abs=3e-3)
    assert steady["offset"] == pytest.approx(35e3, abs=500)


def test_weaker_interference_is_not_withheld(rng):
    interference = 0.1 * CONTINUOUS["FM"](rng, RATE, 0.4)
    samples = band(
        rng, RATE, 0.4, (interference, 0, -60e3), (DEVICES["doorbell"](rng, RATE), 0.1, 40e3), noise_db=-30
    )
    assert [round(event["offset"], -4) for event in verdicts(samples)] == [40e3, -60e3]
    assert len(pdus(samples)) == 2


def test_what_leaks_into_another_port_is_reported_once(rng):
    strong = transmitters.tuned(rng, np.pad(DEVICES["doorbell"](rng, RATE), 12_500), RATE, 20e3)
    weak = 0.03 * band(rng, RATE, len(strong) / RATE, (DEVICES["car-key"](rng, RATE)[:40_000], 0.06, 20e3))
    leak = 0.03 * strong + noise(rng, len(strong), -50)
    events = verdicts(strong + noise(rng, len(strong), -50), leak, weak, np.zeros(len(strong)))
    assert sorted(event["source"] for event in events) == [0, 2]


def test_a_pdu_holds_the_transmission_tuned_and_decimated(rng):
    wave = DEVICES["power-meter"](rng, 1e6)
    [pdu] = pdus(heard(rng, wave, 1e6, 20, offset_hz=-312e3), 1e6)
    about, values = pmt.to_python(pdu)
    step = round(1e6 / about["sample_rate"])
    assert step > 1
    assert len(values) * step == pytest.approx(about["duration"] * 1e6, abs=step)
    sent = transmitters.tuned(rng, np.pad(wave, 50_000), 1e6, -312e3 - about["offset"])
    expected = sent[about["sample"] :: step][: len(values)]
    assert abs(np.vdot(expected, values)) > 0.99 * np.linalg.norm(expected) * np.linalg.norm(values)
    assert about["noise"] == pytest.approx(-20 + 10 * np.log10(about["passband"] / 1e6), abs=1.5)


def scanned(samples, rate=RATE):
    return sparsefusion.scan(samples.astype(np.complex64), rate)


def test_a_burst_in_the_slot_after_a_stronger_one_is_its_own_event(rng):
    wave = CONTINUOUS["QPSK"](rng, RATE, 0.024)
    events = scanned(band(rng, RATE, 0.2, (wave, 0.05, 0), (0.1 * wave, 0.077, 0), noise_db=-40))
    assert [event.start for event in events] == pytest.approx([0.05, 0.077], abs=5e-4)
    assert events[0].level - events[1].level == pytest.approx(20, abs=1)


def test_a_device_is_found_beside_one_that_is_30_db_stronger(rng):
    giant, device = DEVICES["power-meter"](rng, 1e6), 0.03 * DEVICES["door-contact"](rng, 1e6)
    giant = transmitters.filtered(giant, lambda f: np.exp(-((f / 0.06) ** 2)))
    events = scanned(band(rng, 1e6, 0.4, (giant, 0.05, 0), (device, 0.07, 130e3), noise_db=-40), 1e6)
    assert [(round(event.start, 3), round(event.offset, -4)) for event in events] == [
        (0.05, 0),
        (0.07, 130e3),
    ]


def test_wide_pulses_come_singly_and_leave_a_steady_neighbour_whole(rng):
    rate, starts = 4e6, np.arange(0.07, 0.14, 0.003)
    chirp = np.exp(1j * np.pi * 2e6 / 20e-6 * (np.arange(-40, 40) / rate) ** 2)
    steady = 0.1 * CONTINUOUS["QPSK"](rng, rate, 0.16, sps=200)
    samples = band(rng, rate, 0.16, (steady, 0, 300e3), *((2 * chirp, start, 0) for start in starts))
    neighbour, *pulses = scanned(samples, rate)
    assert neighbour.duration == pytest.approx(0.16, abs=1e-3)
    assert [pulse.start for pulse in pulses] == pytest.approx(starts, abs=5e-6)
    assert all(1.5e6 < pulse.bandwidth < 2.5e6 for pulse in pulses)


def test_a_carriers_sidebands_of_speech_belong_to_it(rng):
    rate = 48e3
    sound = signal.lfilter(*signal.butter(2, [300, 3000], "band", fs=rate), rng.standard_normal(48_000))
    syllables = np.sin(2 * np.pi * 2.5 * np.arange(48_000) / rate).clip(0)
    wave = 1 + 0.3 * syllables * sound / sound.std()
    [event] = scanned(band(rng, rate, 1.2, (wave, 0.1, 9e3), noise_db=-30), rate)
    assert event.duration == pytest.approx(1, abs=0.005)
    assert np.std(np.abs(event.signal)) == pytest.approx(wave.std(), rel=0.1)


def test_a_siren_is_one_event(rng):
    frequency = 36e3 * np.sin(2 * np.pi * 6 * np.arange(150_000) / RATE)
    wave = np.exp(2j * np.pi * np.cumsum(frequency) / RATE)
    [event] = scanned(band(rng, RATE, 0.7, (wave, 0.05, 10e3), noise_db=-35))
    assert event.bandwidth == pytest.approx(70e3, rel=0.1)


def test_adjacent_channels_are_parted_at_a_valley_above_the_noise(rng):
    placed = [(CONTINUOUS["QPSK"](rng, RATE, 0.2, sps=8), 0, offset) for offset in (20e3, 60e3)]
    events = scanned(band(rng, RATE, 0.2, *placed, noise_db=-35))
    assert sorted(event.offset for event in events) == pytest.approx([20e3, 60e3], abs=2e3)


def test_a_collision_over_a_station_leaves_every_emitter_one_number():
    air = crowded_band()
    events = sparsefusion.scan(air.received, air.rate, signals=False)
    assert len({event.source for event in events}) == len({sent.emitter for sent in air.transmissions})
