"""SourceSeparation as an estimator, and on the inputs that users really bring."""

import pickle

import numpy as np
import pandas as pd
import pytest
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.estimators import SourceSeparation
from scipy import signal
from sklearn.utils.estimator_checks import parametrize_with_checks

METHODS = "auto", "amuse", "sobi", "fobi", "jade", "nonstationary", "sparse"


def recording(channels=4, samples=5000, dtype=np.float64, seed=0):
    rng = np.random.default_rng(seed)
    sources = rng.laplace(size=(samples, channels))
    mixing = rng.standard_normal((channels, channels))
    if np.dtype(dtype).kind == "c":
        sources = sources + 1j * rng.laplace(size=sources.shape)
        mixing = mixing + 1j * rng.standard_normal(mixing.shape)
    return (sources @ mixing.T + 3).astype(dtype), sources, mixing


X = recording()[0]


@parametrize_with_checks([SourceSeparation()])
def test_scikit_learns_checks(estimator, check):
    if "check_complex_data" in repr(check):
        pytest.skip("complex input is taken on purpose")
    check(estimator)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64, np.complex128])
@pytest.mark.parametrize("channels", [1, 2, 3, 7])
def test_transform_and_its_inverse_follow_the_attributes(dtype, channels):
    samples = recording(channels, 3001, dtype)[0]
    bss = SourceSeparation().fit(samples)
    sources = bss.transform(samples)
    assert sources.dtype == dtype
    np.testing.assert_allclose(sources, (samples - bss.mean_) @ bss.components_.T, atol=1e-3)
    np.testing.assert_allclose(sources.mean(axis=0), 0, atol=1e-4)
    np.testing.assert_allclose(sources.std(axis=0), 1, atol=1e-3)
    np.testing.assert_allclose(bss.inverse_transform(sources), samples, atol=1e-3)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(bss)).transform(samples), sources)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64])
def test_the_layout_of_the_array_does_not_matter(dtype):
    samples = recording(5, 3001, dtype)[0]
    expected = SourceSeparation().fit_transform(samples)
    spaced = np.repeat(np.repeat(samples, 2, axis=0), 3, axis=1)[::2, ::3]
    for given in np.asfortranarray(samples), spaced, samples[::-1].copy()[::-1], pd.DataFrame(samples):
        np.testing.assert_array_equal(SourceSeparation().fit_transform(given), expected)


def test_order_and_signs_belong_to_the_sources():
    shuffle = [2, 0, 3, 1]
    first, second = SourceSeparation().fit(X), SourceSeparation(method="jade").fit(X[:, shuffle])
    np.testing.assert_allclose(first.mixing_[shuffle], second.mixing_, atol=0.25)
    shares = first.mixing_ / X.std(axis=0)[:, None]
    assert (np.diff(np.sum(shares**2, axis=0)) < 0).all()
    assert (shares.max(axis=0) > -0.99 * shares.min(axis=0)).all()


@pytest.mark.parametrize("method", METHODS)
def test_threads_give_identical_results(method):
    samples = signal.lfilter([1], [1, -0.5], recording(3, 140_000)[0], axis=0)
    alone, shared = (SourceSeparation(method=method, threads=n).fit_transform(samples) for n in (1, 3))
    np.testing.assert_array_equal(alone, shared)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("offset", [0, 1000])
@pytest.mark.parametrize("seed", range(5))
def test_a_common_average_takes_one_source(dtype, offset, seed):
    samples = recording(10, dtype=dtype, seed=seed)[0] + offset * np.arange(10, dtype=dtype)
    samples -= samples.mean(axis=1, keepdims=True)
    bss = SourceSeparation().fit(samples)
    assert bss.n_sources_ == 9
    np.testing.assert_allclose(
        bss.inverse_transform(bss.transform(samples)), samples, atol=1e-4 + offset * 1e-5
    )


def test_a_faint_source_is_not_taken_for_rounding():
    _, sources, mixing = recording()
    mixing[:, 0] *= 1e-4
    bss = SourceSeparation().fit((sources @ mixing.T).astype(np.float32))
    assert bss.n_sources_ == 4
    assert sf.amari_index(bss.components_, mixing) < 0.03


@pytest.mark.parametrize("units", [1e-6, 1e6, 1e-25, 1e25, [1, 1e-6, 1, 1], [1e7, 1, 1, 1]])
def test_units_do_not_matter(units):
    samples = X.astype(np.float32)
    expected = SourceSeparation().fit_transform(samples)
    np.testing.assert_allclose(
        SourceSeparation().fit_transform(samples * np.float32(units)), expected, atol=2e-3
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "extra", [np.full(len(X), 0.1), np.zeros(len(X)), X[:, 2]], ids=["constant", "zero", "copy"]
)
def test_a_channel_that_adds_nothing_adds_no_source(extra, method):
    samples = np.column_stack([extra, X]).astype(np.float32)
    bss = SourceSeparation(method=method).fit(samples)
    assert bss.n_sources_ == 4
    np.testing.assert_allclose(bss.inverse_transform(bss.transform(samples)), samples, atol=1e-3)
    assert np.isfinite(SourceSeparation(2, method).fit_transform(samples)).all()


@pytest.mark.parametrize("n_sources", [None, "auto"])
def test_constant_channels_have_no_sources(n_sources):
    samples = np.ones((500, 3))
    bss = SourceSeparation(n_sources).fit(samples)
    assert bss.transform(samples).shape == (500, 0)
    np.testing.assert_array_equal(bss.inverse_transform(bss.transform(samples)), samples)


@pytest.mark.parametrize("method", METHODS)
def test_white_noise_gives_finite_sources_in_few_iterations(method):
    noise = np.random.default_rng(0).standard_normal((20_000, 12))
    bss = SourceSeparation(method=method).fit(noise)
    assert np.isfinite(bss.transform(noise)).all()
    assert bss.n_iter_ <= 150


@pytest.mark.parametrize("samples", [4, 33, 127, 128, 150, 600])
def test_short_recordings_round_trip(samples):
    smooth = signal.lfilter([1], [1, -0.99], X[:samples], axis=0)
    bss = SourceSeparation().fit(smooth)
    np.testing.assert_allclose(bss.inverse_transform(bss.transform(smooth)), smooth, atol=1e-6)


def test_blinks_found_in_filtered_data_are_removed_from_raw():
    _, sources, mixing = recording(samples=20_000)
    sources[:, 0] = np.convolve(np.arange(20_000) % 900 == 400, 20 * np.hanning(60), "same")
    drift = np.linspace(0, 5, 20_000)[:, None] ** 2 * mixing[:, 1]
    raw = sources @ mixing.T + drift
    bss = SourceSeparation().fit(signal.filtfilt(*signal.butter(2, 0.002, "highpass"), raw, axis=0))
    blink = np.abs(bss.components_ @ mixing[:, 0]).argmax()
    blinks = np.outer(sources[:, 0], mixing[:, 0])
    assert np.std(bss.remove(raw, blink) - (raw - blinks)) < 0.03 * np.std(blinks)


def test_remove_keeps_what_lies_outside_the_sources():
    bss = SourceSeparation(2).fit(X)
    np.testing.assert_array_equal(bss.remove(X, []), X)
    np.testing.assert_allclose(bss.remove(X, [1]), X - np.outer(bss.transform(X)[:, 1], bss.mixing_[:, 1]))
    with pytest.raises(ValueError, match="source 2 cannot be removed"):
        bss.remove(X, [2])


def test_align_removes_the_channels_delays():
    rng = np.random.default_rng(1)
    symbols = rng.choice([-1, 1], (10_000, 2)) + 1j * rng.choice([-1, 1], (10_000, 2))
    sources = signal.resample_poly(symbols, 2, 1)
    mixing = rng.standard_normal((4, 2)) + 1j * rng.standard_normal((4, 2))
    delays = np.array([0, 1.3, -0.6, 7.4])
    turns = np.exp(-2j * np.pi * np.outer(np.fft.fftfreq(len(sources)), delays))
    samples = np.fft.ifft(np.fft.fft(sources @ mixing.T, axis=0) * turns, axis=0)
    samples += 0.01 * (rng.standard_normal(samples.shape) + 1j * rng.standard_normal(samples.shape))

    bss = SourceSeparation("auto", align=True).fit(samples)
    np.testing.assert_allclose(bss.delays_, delays, atol=0.02)
    assert sf.amari_index(bss.components_, mixing) < 0.02
    assert np.std((bss.inverse_transform(bss.transform(samples)) - samples)[100:-100]) < 0.02 * samples.std()
    assert np.std(bss.remove(samples, [0, 1])[100:-100]) < 0.02 * samples.std()


@pytest.mark.parametrize(("value", "name"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_a_sample_that_is_not_finite_is_named(value, name):
    samples = X.copy()
    samples[1234, 2] = value
    for call in SourceSeparation().fit, SourceSeparation(align=True).fit, SourceSeparation().fit(X).transform:
        with pytest.raises(ValueError, match=f"{name} at sample 1234 of channel 2"):
            call(samples)


@pytest.mark.parametrize(
    ("samples", "options", "cause"),
    [
        (X.T, {}, "4 samples of 5000 channels.*transposed"),
        (X, {"n_sources": 5}, "sources is 5.*4 channels"),
        (X[:, [0, 1, 1]], {"n_sources": 3}, "rank 2"),
        (X, {"n_sources": 0}, "n_sources is 0"),
        (X, {"n_sources": 2.5}, "n_sources is 2.5"),
        (X, {"method": "ica"}, "'ica'.*'sobi'"),
        (X, {"solver": "newton"}, "'newton'.*'jacobi'"),
        (X, {"method": "sobi", "lags": [1, 5000]}, "lags holds 5000"),
        (X, {"method": "sobi", "lags": [0]}, r"lags is \[0\]"),
        (X, {"method": "amuse", "lags": 3}, "'amuse' takes one"),
        (X, {"method": "mdsobi"}, "needs the shape"),
        (X, {"method": "mdsobi", "shape": (10, 10)}, "100 points.*5000 samples"),
        (X, {"shape": (50, 100)}, "shape is for method 'mdsobi'"),
        (X, {"method": "nonstationary", "blocks": 4000}, "blocks is 4000"),
        (X[:20], {"method": "sparse"}, "at least 32"),
        (X, {"groups": [2, 1]}, "add up to 3.*4 sources"),
        (X, {"groups": "auto", "method": "fobi"}, "cannot find groups"),
        (X, {"threads": -1}, "threads is -1"),
        (np.random.default_rng(0).random((200, 65)), {"method": "jade"}, "at most 64"),
    ],
)
def test_bad_arguments_are_named(samples, options, cause):
    with pytest.raises(ValueError, match=cause):
        SourceSeparation(**options).fit(samples)


def test_sources_are_counted_wherever_in_a_long_recording_they_are_active():
    rng = np.random.default_rng(0)
    sources = rng.laplace(size=(250_000, 3))
    sources[50_000:, 0] = sources[:200_000, 1] = 0
    channels = sources @ rng.standard_normal((3, 6)) + 0.02 * rng.standard_normal((250_000, 6))
    assert SourceSeparation("auto").fit(channels).n_sources_ == 3
