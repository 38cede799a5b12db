import numpy as np
import pytest
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.estimators import SompClassifier
from gnuradio.sparsefusion.simulation import machine
from numpy.testing import assert_allclose, assert_array_equal


def noisy(counts, seed=0, noise=2.5, modes=1):
    """Events in three views of 30. A class has `modes` centres, which every seed shares."""
    centres = np.random.default_rng(99).normal(size=(len(counts), modes, 3, 30))
    rng, y = np.random.default_rng(seed), np.repeat(np.arange(len(counts)), counts)
    return centres[y, rng.integers(modes, size=len(y))] + noise * rng.normal(size=(len(y), 3, 30)), y


def naive_residuals(X, y, new, width, variance=None):
    """Of one view, per event and class; and the variance within a class."""
    members = [X[(y == label) & ~np.isnan(X).any(axis=1)] for label in np.unique(y)]
    if variance is None:
        squares = sum((abs(rows - rows.mean(axis=0)) ** 2).sum() for rows in members)
        variance = squares / sum(len(rows) - 1 for rows in members)
    distances = [
        (abs(new - rows.mean(axis=0)) ** 2).sum(axis=1) + variance * (1 - 1 / len(rows)) for rows in members
    ]
    return 1 - np.exp(-2 * np.transpose(distances) / width), variance


def by_means(X, y, groups="", weights=(1, 2, 5)):
    model = sf.Model([X.shape[2]] * X.shape[1], np.iscomplexobj(X))
    model.learn(X.reshape(len(X), -1), y.astype(str).tolist(), groups)
    options = model.options
    options.kernel, options.standardize = "mean", False
    options.weights, options.widths = list(weights), [500] * len(weights)
    return sf.Classifier(model)


@pytest.mark.parametrize("kind", [float, complex])
def test_the_residuals_are_those_of_the_formula(kind):
    (X, y), (new, _) = noisy([1, 4, 9]), noisy([2, 2, 2], seed=1)
    X[2, 0] = new[0, 2] = np.nan
    X, new = X.view(kind), new.view(kind)
    verdicts = by_means(X, y).classify(new.reshape(6, -1))
    expected = np.stack([naive_residuals(X[:, q], y, new[:, q], 500)[0] for q in range(3)], axis=2)
    assert_allclose(verdicts.view_residuals, expected, atol=1e-5)
    weighted = np.ma.average(np.ma.masked_invalid(expected), axis=2, weights=[1, 2, 5])
    assert_allclose(verdicts.residuals, weighted, atol=1e-5)


def test_the_threshold_is_set_without_an_example_s_group_or_class():
    X, y = noisy([8, 12, 10], noise=0.5)
    view, groups = X[:, 0], np.arange(30) % 4  # each group spans the classes
    _, variance = naive_residuals(view, y, view, 500)

    def strangeness(residuals):
        nearest = residuals.min(axis=1)
        return nearest * (nearest / np.sort(residuals)[:, 1:].mean(axis=1)) ** 2

    def held_out(keys):
        each = (
            naive_residuals(view[keys != key], y[keys != key], view[keys == key], 500, variance)[0]
            for key in np.unique(keys)
        )
        return np.sort(np.concatenate([strangeness(residuals) for residuals in each]))

    expected = ((held_out(groups)[29] ** 0.5 + held_out(y)[6] ** 0.5) / 2) ** 2
    fitted = by_means(X[:, :1], y, groups.astype(str).tolist(), weights=[1])
    assert fitted.settings.threshold == pytest.approx(expected, abs=1e-5)


def test_the_example_shown_is_the_one_nearest_its_class_s_mean():
    X, y = noisy([6, 6], noise=1)
    X[3], X[10] = X[:6].mean(axis=0), X[6:].mean(axis=0)
    assert_array_equal(by_means(X, y).classify(X.reshape(12, -1)).support.ravel(), np.repeat([3, 10], 6))


def test_an_event_with_no_view_has_no_label():
    assert by_means(*noisy([3, 3])).classify(np.full(90, np.nan)).labels == [None]


def test_a_distant_event_gets_the_nearest_class():
    fitted = SompClassifier(kernel="mean").fit([[0.0], [1], [2], [3], [4]], [0, 0, 1, 1, 1])
    assert_array_equal(fitted.predict([[-1e30], [-1e4], [50], [1e30]]), [0, 0, 1, 1])


@pytest.mark.parametrize("seed", range(3))
def test_means_are_chosen_where_they_beat_the_pursuit_and_not_where_classes_have_parts(seed):
    examples, new = noisy([30] * 6, seed, noise=3), noisy([200] * 6, seed=9, noise=3)
    fitted = SompClassifier().fit(*examples)
    assert (fitted.kernel_, fitted.sparsity_) == ("mean", 1)
    assert fitted.score(*new) > SompClassifier(kernel="gaussian").fit(*examples).score(*new)
    assert SompClassifier().fit(*noisy([60] * 4, seed, noise=1.5, modes=8)).kernel_ == "gaussian"


def test_a_class_of_one_example_is_not_crowded_out():
    fitted = SompClassifier(kernel="mean").fit(*noisy([50, 50, 1], noise=1.5))
    assert fitted.score(*noisy([100] * 3, seed=1, noise=1.5)) > 0.98


@pytest.mark.parametrize("kernel", [None, "mean"])
def test_a_class_of_near_copies_is_not_crowded_out(kernel):
    X, y = noisy([40, 40, 10], noise=1.5)
    X[80:] = X[80]
    fitted = SompClassifier(kernel=kernel).fit(X, y, groups=np.minimum(np.arange(90), 80))
    assert fitted.score(*noisy([100] * 3, seed=1, noise=1.5)) > 0.98


def test_one_class_is_not_taken_for_one_cloud():
    assert SompClassifier(strangers=True).fit(*noisy([60], noise=0.5, modes=4)).kernel_ == "gaussian"


@pytest.mark.parametrize("kernel", [None, "mean"])
def test_strangers_are_refused(kernel):
    (X, y), (new, truth) = noisy([30] * 5, noise=1), noisy([100] * 5, seed=1, noise=1)
    fitted = SompClassifier(kernel=kernel, strangers=True).fit(X[y < 4], y[y < 4])
    assert fitted.score(new, np.where(truth < 4, truth, -1)) > 0.97


def test_strangers_are_told_from_the_known_in_noise_as_well_as_by_the_pursuit():
    (X, y), (new, truth) = noisy([60] * 8, noise=1.8), noisy([200] * 8, seed=1, noise=1.8)
    fits = [SompClassifier(kernel=kernel).fit(X[y < 6], y[y < 6]) for kernel in ("mean", "gaussian")]
    means, pursuit = (np.mean((fit.explain(new).scores < 0.5) == (truth >= 6)) for fit in fits)
    assert means >= pursuit


def test_means_that_ignore_a_class_s_rarity_lose_among_all_the_examples():
    assert SompClassifier().fit(*noisy([2850, 150], noise=5)).kernel_ != "mean"


@pytest.mark.parametrize("seed", range(6))
def test_a_few_examples_that_share_views_need_no_pursuit(seed):
    labels = 5 * list(machine.STATES)
    X = np.hstack(machine.measure(np.random.default_rng(seed), labels))
    fitted = SompClassifier(machine.VIEW_SIZES).fit(X, labels)
    assert fitted.sparsity_ == 1
    new = np.hstack(machine.measure(np.random.default_rng(99), 20 * labels))
    assert fitted.score(new, 20 * labels) >= 0.99


@pytest.mark.parametrize("stranger", machine.STATES)
def test_among_settings_that_name_every_example_the_one_that_tells_strangers_wins(stranger):
    labels = np.array(40 * list(machine.STATES))
    X, new = (np.hstack(machine.measure(np.random.default_rng(seed), labels)) for seed in (0, 1))
    known = labels != stranger
    fitted = SompClassifier(machine.VIEW_SIZES, strangers=True).fit(X[known], labels[known])
    scores = fitted.explain(new).scores
    assert np.mean(scores[known, None] > scores[~known]) > 0.98


def test_verdicts_depend_on_neither_batch_nor_threads():
    fitted, (new, _) = SompClassifier(kernel="mean", threads=3).fit(*noisy([9] * 3)), noisy([200] * 3, seed=1)
    alone = [fitted.decision_function(event[None])[0] for event in new[::7]]
    assert_array_equal(fitted.decision_function(new)[::7], alone)


def test_the_file_keeps_the_mean_kernel(tmp_path):
    X, y = noisy([30] * 3)
    saved = SompClassifier().fit(X, y)
    saved.save(tmp_path / "m")
    assert sf.Model.load(tmp_path / "m").settings.kernel == "mean"
    assert_array_equal(SompClassifier.load(tmp_path / "m").explain(X).scores, saved.explain(X).scores)
