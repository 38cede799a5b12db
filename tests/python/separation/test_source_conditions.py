"""Each method on sources that meet only its condition, and `auto` on all of them."""

import numpy as np
import pytest
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.estimators import SourceSeparation
from scipy import ndimage, signal
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning

SAMPLES = 30_000


def filtered(rows, poles=(0.9, 0.2, -0.7)):
    return np.array([signal.lfilter([1], [1, -pole], row) for pole, row in zip(poles, rows, strict=True)])


def coloured_gaussian(rng):
    return filtered(rng.standard_normal((3, SAMPLES)))


def unlike_kurtoses(rng):
    return np.array(
        [rng.choice([-1.0, 1], SAMPLES), rng.logistic(size=SAMPLES), rng.exponential(size=SAMPLES) - 1]
    )


def like_white(rng):
    return rng.uniform(-1, 1, (3, SAMPLES))


def changing_power(rng):
    return rng.standard_normal((3, SAMPLES)) * np.repeat(rng.uniform(0.1, 2, (3, 20)), SAMPLES // 20, axis=1)


def hopping(rng):
    """Tones of steady power, whose frequencies all range over the same band."""
    return np.sin(np.cumsum(np.repeat(rng.uniform(0.1, 3, (3, 15)), SAMPLES // 15, axis=1), axis=1))


SUITED = {
    "amuse": coloured_gaussian,
    "sobi": coloured_gaussian,
    "fobi": unlike_kurtoses,
    "jade": like_white,
    "nonstationary": changing_power,
    "sparse": hopping,
}


def mixture(make, complex_=False, channels=None, noise=0.0, seed=0):
    rng = np.random.default_rng(seed)

    def draw(real):
        return real() + 1j * real() if complex_ else real()

    sources = draw(lambda: make(rng))
    sources /= sources.std(axis=1, keepdims=True)
    mixing = draw(lambda: rng.standard_normal((channels or len(sources), len(sources))))
    heard = mixing @ sources
    return (heard + noise * draw(lambda: rng.standard_normal(heard.shape))).T, mixing


def error(estimator, samples, mixing):
    return sf.amari_index(estimator.fit(samples).components_, mixing)


@pytest.mark.parametrize("complex_", [False, True])
@pytest.mark.parametrize("method", SUITED)
def test_each_method_separates_its_own_sources_with_every_solver(method, complex_):
    problem = mixture(SUITED[method], complex_)
    for solver in "auto", "jacobi", "gradient", "pham", "acdc", "ffdiag":
        assert error(SourceSeparation(method=method, solver=solver), *problem) < (
            0.07 if method == "fobi" else 0.03
        ), solver
        assert error(SourceSeparation(solver=solver), *problem) < 0.03, solver


@pytest.mark.parametrize(
    ("method", "unsuited"), [("sobi", like_white), ("jade", coloured_gaussian), ("nonstationary", like_white)]
)
def test_a_method_relies_on_its_own_condition_alone(method, unsuited):
    errors = [error(SourceSeparation(method=method), *mixture(unsuited, seed=seed)) for seed in range(3)]
    assert np.mean(errors) > 0.1


def test_mdsobi_sees_along_every_axis():
    def striped(rng):
        """White along each line of the image, so that only shifts between lines tell them apart."""
        images = rng.standard_normal((3, 150, 200))
        return np.array([ndimage.uniform_filter1d(x, 2 * k + 1, 0).ravel() for k, x in enumerate(images)])

    problem = mixture(striped)
    along_both = error(SourceSeparation(method="mdsobi", shape=(150, 200)), *problem)
    assert along_both < min(0.02, error(SourceSeparation(method="sobi"), *problem) / 3)


@pytest.mark.parametrize("complex_", [False, True])
@pytest.mark.parametrize("method", ["auto", *SUITED])
def test_fewer_sources_than_noisy_channels(method, complex_):
    samples, mixing = mixture(SUITED.get(method, like_white), complex_, channels=8, noise=0.3)
    estimator = SourceSeparation(3, method)
    assert error(estimator, samples, mixing) < (0.07 if method == "fobi" else 0.04)
    # A channel that one source has nearly to itself says little of its own noise.
    np.testing.assert_allclose(estimator.noise_variance_, 0.09 * (1 + complex_), rtol=0.5)
    assert np.median(estimator.noise_variance_) == pytest.approx(0.09 * (1 + complex_), rel=0.05)


@pytest.mark.parametrize("complex_", [False, True])
def test_sources_are_counted(complex_):
    samples, _ = mixture(like_white, complex_, channels=6, noise=0.1)
    assert SourceSeparation("auto").fit(samples).n_sources_ == 3


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.laplace(size=(12, SAMPLES)),
        lambda rng: rng.uniform(-1, 1, (5, SAMPLES)),
        lambda rng: rng.choice([-1.0, 1], (20, SAMPLES)),
        lambda rng: rng.exponential(size=(5, SAMPLES)),
        lambda rng: rng.standard_normal((20, SAMPLES)) * (rng.random((20, SAMPLES)) < 0.03),
        lambda rng: filtered(rng.laplace(size=(12, SAMPLES)), [0.8] * 12),
        lambda rng: np.vstack(
            [make(rng) for make in (coloured_gaussian, like_white, changing_power, hopping)]
        ),
        lambda rng: np.array(
            [
                wave(np.arange(3000) * rate)
                for wave, rate in [(np.sin, 0.211), (signal.sawtooth, 0.217), (signal.square, 0.05)]
            ]
        ),
    ],
    ids=["Laplace", "uniform", "binary", "skewed", "spikes", "one colour", "all kinds", "near tones"],
)
@pytest.mark.filterwarnings("ignore:FastICA did not converge")
def test_the_defaults_beat_fastica(make):
    problem = mixture(make)
    peer = FastICA(whiten="unit-variance", random_state=0, max_iter=30)
    assert error(SourceSeparation(), *problem) < error(peer, *problem)


@pytest.mark.parametrize(
    ("rates", "samples"), [((0.05, 0.031, 0.0173), 1024), ((0.001, 0.0017, 0.0007), 16384)]
)
def test_slow_waves_do_not_mislead_the_blocks(rates, samples):
    phases = np.outer(rates, np.arange(samples))
    waves = np.array([np.sin(phases[0]), signal.square(phases[1]), signal.sawtooth(phases[2])])
    assert error(SourceSeparation(solver="jacobi"), *mixture(lambda _: waves)) < 0.1


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.filterwarnings("ignore:FastICA did not converge")
def test_a_faint_heartbeat_among_more_sources_than_channels(seed):
    rng = np.random.default_rng(seed)
    time = np.arange(10_000)

    def beats(period, width, order):
        return ndimage.gaussian_filter1d(1.0 * (time % period == 100), width, order=order)

    mother, foetus = [beats(743, 9, order) for order in range(3)], beats(431, 5, 1)
    sources = np.array([*mother, foetus, np.sin(0.314 * time), np.cos(0.314 * time)])
    sources *= np.array([[10], [5], [1], [1.5], [0.7], [0.7]]) / sources.std(axis=1, keepdims=True)
    leads = (rng.standard_normal((5, 6)) @ sources + 0.5 * rng.standard_normal((5, len(time)))).T

    def share(estimator):
        return np.max(np.corrcoef(foetus, estimator.fit_transform(leads).T)[0, 1:] ** 2)

    assert share(SourceSeparation()) > 0.95 * share(FastICA(whiten="unit-variance", random_state=0))


def on_spheres(rng):
    """Points on a sphere and on a circle, whose coordinates are uncorrelated but dependent."""
    groups = [rng.standard_normal((size, SAMPLES)) for size in (3, 2)]
    return np.vstack(
        [*(group / np.linalg.norm(group, axis=0) for group in groups), rng.laplace(size=SAMPLES)]
    )


def echoing(rng):
    """Gaussian groups whose members follow each other in time."""
    drives = filtered(rng.standard_normal((3, SAMPLES)), (0.5, -0.5, 0.8))
    return np.array(
        [np.roll(drives[group], delay) for group, delay in [(0, 0), (0, 1), (0, 3), (1, 0), (1, 2), (2, 0)]]
    )


@pytest.mark.parametrize("groups", [[3, 2, 1], "auto"])
@pytest.mark.parametrize(
    ("make", "method"), [(on_spheres, "auto"), (on_spheres, "jade"), (echoing, "auto"), (echoing, "sobi")]
)
@pytest.mark.parametrize("complex_", [False, True])
def test_groups_of_dependent_sources_are_recovered_as_subspaces(make, method, groups, complex_):
    samples, mixing = mixture(make, complex_)
    estimator = SourceSeparation(method=method, groups=groups).fit(samples)
    assert estimator.group_sizes_ == [3, 2, 1]
    powers = np.abs(estimator.components_ @ mixing) ** 2
    membership = np.repeat([0, 1, 2], [3, 2, 1])
    assert powers[membership[:, None] != membership].sum() < 0.01 * powers.sum()


@pytest.mark.parametrize("others", [10, 40])
@pytest.mark.parametrize("spread", [0.02, 0.15])
def test_blinks_that_one_electrode_hears_most_are_not_taken_for_its_noise(others, spread):
    rng = np.random.default_rng(0)
    rhythms = filtered(rng.laplace(size=(others, SAMPLES)), np.linspace(0.2, 0.9, others))
    pulses = np.convolve(np.arange(SAMPLES) % 700 == 300, 120 * np.hanning(50), "same")
    blinks = np.outer(pulses, spread ** np.arange(30))
    leads = (rng.standard_normal((30, others)) @ rhythms).T + rng.standard_normal(blinks.shape) + blinks
    estimator = SourceSeparation(n_sources=10).fit(leads)
    blink = np.abs(np.corrcoef(pulses, estimator.transform(leads).T)[0, 1:]).argmax()
    left = estimator.remove(leads, blink)[:, 0]
    assert abs(np.polyfit(pulses, left, 1)[0]) < 0.05


@pytest.mark.parametrize("groups", [[3, 2, 1, 1], [2, 3, 1, 1]])
def test_given_sizes_go_to_the_groups_that_they_fit(groups):
    def hearts(rng):
        """A strong one of four dimensions, a faint one of two, and noise."""
        time = np.arange(SAMPLES)
        beats = [(185, 3, order) for order in range(4)] + [(113, 2, order) for order in range(2)]
        waves = [ndimage.gaussian_filter1d(1.0 * (time % n == 50), width, order=k) for n, width, k in beats]
        waves = np.array([*waves, rng.standard_normal(SAMPLES)])
        return waves / waves.std(axis=1, keepdims=True)

    samples, mixing = mixture(hearts)
    powers = (SourceSeparation(groups=groups).fit(samples).components_ @ mixing) ** 2
    pair = powers[np.repeat(groups, groups) == 2]
    assert pair[:, 4:6].sum() > 0.9 * pair.sum()


def test_a_solver_that_did_not_converge_says_so():
    noise = np.random.default_rng(0).standard_normal((2000, 30))
    with pytest.warns(ConvergenceWarning, match="did not converge in 100 iterations"):
        assert not SourceSeparation(method="sobi", solver="gradient").fit(noise).converged_
