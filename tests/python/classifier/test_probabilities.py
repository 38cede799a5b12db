import numpy as np
import pytest
from gnuradio.sparsefusion.estimators import SompClassifier
from gnuradio.sparsefusion.simulation.gestures import gesture
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression


def clouds(counts, seed, noise=2.0):
    centres = np.random.default_rng(99).normal(size=(len(counts), 24))
    y = np.repeat(np.arange(len(counts)), counts)
    return centres[y] + noise * np.random.default_rng(seed).normal(size=(len(y), 24)), y


def calibration_error(fitted, X, truth):
    """The mean gap between confidence and accuracy, in five bins of like size."""
    probabilities = fitted.predict_proba(X)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(probabilities.argmax(axis=1), fitted.predict(X))
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    return np.mean(
        [abs(np.mean(confidence[rows] - right[rows])) for rows in np.array_split(confidence.argsort(), 5)]
    )


@pytest.mark.parametrize("options", [{}, {"kernel": "gaussian"}, {"kernel": "linear"}, {"sparsity": 1}])
def test_confidence_matches_accuracy(options):
    fitted = SompClassifier([8, 16], **options).fit(*clouds([80] * 4, 0, noise=2.5))
    assert calibration_error(fitted, *clouds([500] * 4, 1, noise=2.5)) < 0.06


def test_confidence_matches_accuracy_on_series():
    rng, y = np.random.default_rng(0), np.arange(560) % 4
    X = np.array([gesture(rng, kind, length=30, noise=2) for kind in y])
    fitted = SompClassifier(series=True).fit(X[:160], y[:160], groups=np.arange(160) // 8)
    assert calibration_error(fitted, X[160:], y[160:]) < 0.08


def test_a_balanced_rare_class_is_found_as_well_as_by_logistic_regression():
    new, truth = clouds([300, 300], 99, noise=1.6)
    recalls = []
    for seed in range(8):
        X, y = clouds([200, 3], seed, noise=1.6)
        fits = SompClassifier(class_weight="balanced"), LogisticRegression(class_weight="balanced")
        recalls.append([(fit.fit(X, y).predict(new) == truth).reshape(2, -1).mean(axis=1) for fit in fits])
    ours, theirs = np.mean(recalls, axis=0)
    assert ours[1] >= theirs[1] and ours.mean() >= theirs.mean()


def test_class_and_sample_weights_agree_and_survive_saving(tmp_path):
    (X, y), (new, _) = clouds([30, 30], 0, noise=4), clouds([100, 100], 1, noise=4)
    by_class = SompClassifier(class_weight={1: 9}).fit(X, y)
    assert_array_equal(
        SompClassifier().fit(X, y, sample_weight=1 + 8 * y).predict_proba(new), by_class.predict_proba(new)
    )
    assert by_class.predict(new).mean() > SompClassifier().fit(X, y).predict(new).mean() + 0.1
    by_class.save(tmp_path / "m")
    assert_array_equal(SompClassifier.load(tmp_path / "m").predict_proba(new), by_class.predict_proba(new))


@pytest.mark.parametrize("options", [{"kernel": "mean"}, {"sparsity": 1}, {"sparsity": 5}])
@pytest.mark.parametrize("weight", [0, 1e-3])
def test_light_examples_count_for_little(options, weight):
    (X, y), (new, truth) = clouds([20, 20], 0, noise=0.7), clouds([50, 50], 1, noise=0.7)
    is_wrong = np.arange(40) % 5 < 3
    fitted = SompClassifier(**options).fit(X, y ^ is_wrong, sample_weight=np.where(is_wrong, weight, 1))
    assert fitted.score(new, truth) >= 0.98
