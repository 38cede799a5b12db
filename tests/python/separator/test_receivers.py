"""Hardware as it is."""

import numpy as np
import pytest
from gnuradio.sparsefusion.simulation.scenes import white
from scipy import signal
from separator_graph import WINDOW, mix, purity_db, qpsk, separate, tag

LENGTH = 3 * 16384


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def counts(result):
    return {estimate["sources"] for estimate in result.estimates}


def delayed(channels, delays):
    turns = np.outer(delays, np.fft.fftfreq(channels.shape[1]))
    return np.fft.ifft(np.fft.fft(channels) * np.exp(-2j * np.pi * turns))


def smooth_qpsk(rng, count):
    return signal.lfilter(signal.firwin(41, 0.6), 1, qpsk(rng, count, LENGTH))


@pytest.mark.parametrize("delays", [[0, 0.4, -1.3, 0.9], [0, 64, -64, 17.5], [0, 23.3]])
def test_delays_are_found_reported_and_removed(rng, delays):
    sources = smooth_qpsk(rng, 2)
    result = separate(delayed(mix(rng, sources, len(delays)), delays))
    np.testing.assert_allclose(result.estimates[-1]["delays"], delays, atol=0.05)
    assert purity_db(result.outputs[:, 100:-100], sources[:, 100:-100]) > 20


def test_alignment_does_not_fold_two_carriers_onto_one_direction(rng):
    keying = np.repeat(rng.integers(2, size=(2, LENGTH // 256)), 256, axis=1)
    sources = keying * np.exp(2j * np.pi * np.outer([0.02, 0.031], np.arange(LENGTH)))
    result = separate(np.array([[1, 1], [1, 1j]]) @ sources + 0.03 * white(rng, 2, LENGTH))
    assert not result.estimates[-1]["delays"].any()
    assert purity_db(result.outputs, sources) > 20


FAULTS = {
    "offsets": lambda rng, x: x + 5 * white(rng, 5, 1),
    "unequal gains": lambda rng, x: x * [[1], [30], [0.03], [4], [0.3]],
    "other units": lambda rng, x: x * [[1e-6], [1], [1e5], [1], [1]],
    "unequal floors": lambda rng, x: x + white(rng, *x.shape) * [[0], [0.2], [0], [0.05], [0.1]],
    "dead first channel": lambda rng, x: x * [[0], [1], [1], [1], [1]],
    "stuck channel": lambda rng, x: np.vstack([x[:4], np.full(LENGTH, 0.7)]),
    "unplugged antenna": lambda rng, x: np.vstack([0.03 * white(rng, 1, LENGTH), x[1:]]),
    "channel of NaN": lambda rng, x: np.vstack([x[:4], np.full(LENGTH, np.nan)]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_receivers_faults_neither_create_nor_hide_sources(rng, fault):
    sources = qpsk(rng, 2, LENGTH)
    result = separate(FAULTS[fault](rng, mix(rng, sources, 5)))
    assert counts(result) == {2}
    assert purity_db(result.outputs, sources) > 20


@pytest.mark.parametrize("bandwidth", [0.99, 0.8, 0.2])
def test_an_idle_band_has_no_sources_whatever_its_filters_and_gains(rng, bandwidth):
    noise = signal.lfilter(signal.firwin(63, bandwidth), 1, white(rng, 4, LENGTH + 63))[:, 63:]
    result = separate(noise * [[1], [2], [0.2], [1]] + white(rng, 4, 1))
    assert counts(result) == {0}
    assert not result.outputs.any()


def test_a_white_gaussian_jammer_is_a_source(rng):
    sources = np.vstack([qpsk(rng, 1, LENGTH), 0.5 * white(rng, 1, LENGTH)])
    result = separate(mix(rng, sources, 4))
    assert counts(result) == {2}
    assert purity_db(result.outputs, sources) > 20


SPOILERS = {
    "NaN": lambda x: np.where(np.arange(WINDOW) % 500 == 7, np.nan, x),
    "all NaN": lambda x: x * np.nan,
    "infinity": lambda x: np.where(np.arange(WINDOW) > WINDOW - 9, np.inf, x),
    "huge": lambda x: x * 1e30,
    "large": lambda x: x * 1e14,
    "silence": lambda x: x * 0,
    "denormals": lambda x: x * 1e-41,
    "clipping": lambda x: np.sign(x.real) + 1j * np.sign(x.imag),
}


@pytest.mark.parametrize("skew", [0, 2.5])
@pytest.mark.parametrize("spoiler", SPOILERS)
def test_bad_samples_leave_the_output_finite_and_the_next_window_right(rng, spoiler, skew):
    sources = smooth_qpsk(rng, 2)[:, : 7 * WINDOW]
    received = delayed(mix(rng, sources, 3), [0, skew, 0])
    bad = slice(2 * WINDOW, 3 * WINDOW)
    with np.errstate(invalid="ignore"):
        received[:, bad] = SPOILERS[spoiler](received[:, bad])
    outputs = separate(received, window=WINDOW).outputs
    assert np.isfinite(outputs).all()
    # The interpolator carries the bad samples a little way into the next window.
    clean = slice(4 * WINDOW, 5 * WINDOW) if skew else slice(3 * WINDOW, 4 * WINDOW)
    assert purity_db(outputs[:, clean], sources[:, clean]) > 18


START = [tag(0, "rx_time", (100, 0.5)), tag(0, "rx_rate", 1e6), tag(0, "rx_freq", 433e6)]
BREAK = 10_000


@pytest.mark.parametrize("change", [("rx_freq", 434e6), ("rx_rate", 2e6), ("rx_time", (101, 0.003))])
def test_a_tagged_break_starts_a_fresh_estimate_at_its_sample(rng, change):
    sources = qpsk(rng, 2, 30_000)
    received = np.hstack([mix(rng, sources[:, :BREAK], 3), mix(rng, sources[:, BREAK:], 3)])
    result = separate(received, tags=[*START, tag(BREAK, *change)])
    assert BREAK in [estimate["sample"] for estimate in result.estimates]
    for part in slice(BREAK - 500, BREAK), slice(BREAK, BREAK + 500):
        assert purity_db(result.outputs[:, part], sources[:, part]) > 20


def test_tags_that_change_nothing_or_are_malformed_are_no_break(rng):
    received = mix(rng, qpsk(rng, 2, 30_000), 3)
    same = [("rx_freq", 433e6), ("rx_rate", 1e6), ("rx_time", (100, 0.51)), ("rx_time", "noon")]
    result = separate(received, tags=START + [tag(BREAK, *each) for each in same])
    np.testing.assert_array_equal(result.outputs, separate(received).outputs)


def test_an_untagged_change_is_recovered_from_within_two_windows(rng):
    sources = qpsk(rng, 2, 20 * WINDOW)
    jump = 15 * WINDOW + 1000
    received = np.hstack([mix(rng, sources[:, :jump], 3), mix(rng, sources[:, jump:], 3)])
    outputs = separate(received, window=WINDOW).outputs
    assert purity_db(outputs[:, 16 * WINDOW :], sources[:, 16 * WINDOW :]) > 20


def dongles(rng, wave):
    """Each hears the one signal through an oscillator of its own."""
    tuning = np.exp(2j * np.pi * np.outer([0, 1e-3, -2e-3], np.arange(len(wave))))
    return wave * tuning + 0.1 * white(rng, 3, len(wave))


@pytest.mark.parametrize(
    ("make", "lines"),
    [
        (lambda rng, waves: dongles(rng, waves[0]), 1),
        (lambda rng, waves: dongles(rng, waves[0] * (np.arange(waves.shape[1]) % 40_000 < 5000)), 1),
        (lambda rng, waves: waves + 0.1 * white(rng, *waves.shape), 1),
        (lambda rng, waves: white(rng, *waves.shape), 0),
        (lambda rng, waves: np.fft.fft(waves, axis=0) + 0.1 * white(rng, *waves.shape), 0),
    ],
    ids=["dongles", "dongles and bursts", "unrelated signals", "idle", "unitary mixing"],
)
def test_incoherent_channels_get_one_log_line(rng, capfd, make, lines):
    separate(make(rng, qpsk(rng, 3, 200_000)))
    logged = "".join(capfd.readouterr())
    assert logged.count("\n") == logged.count("not coherent") == lines


@pytest.mark.parametrize(
    "make", [qpsk, lambda rng, *shape: qpsk(rng, *shape) * (np.arange(shape[1]) % 9000 < 4000)]
)
def test_two_antennas_whose_sources_lie_at_30_degrees_either_side_are_coherent(rng, capfd, make):
    separate(np.array([[1, 1], [1j, -1j]]) @ make(rng, 2, 100_000) + 0.01 * white(rng, 2, 100_000))
    assert "".join(capfd.readouterr()) == ""


@pytest.mark.parametrize("delays", [[0, -288, 413.4, 0], [0, 4096, -4096, 70]])
def test_dongles_that_lost_sync_are_realigned(rng, delays):
    sources = smooth_qpsk(rng, 2)
    received = delayed(mix(rng, sources, 4), delays)
    result = separate(received)
    np.testing.assert_allclose(result.estimates[-1]["delays"], delays, atol=0.05)
    assert purity_db(result.outputs[:, 4200:-4200], sources[:, 4200:-4200]) > 20
    np.testing.assert_array_equal(separate(received, chunk=500).outputs, result.outputs)


def test_sync_that_is_lost_in_the_middle_of_a_stream_is_found_again(rng):
    source = qpsk(rng, 1, 16 * WINDOW)
    received = mix(rng, source, 3)
    received[2, 5 * WINDOW :] = np.roll(received[2], -700)[5 * WINDOW :]
    result = separate(received, window=WINDOW)
    assert result.estimates[-1]["sources"] == 1
    assert result.estimates[-1]["delays"][2] == pytest.approx(-700, abs=0.05)
