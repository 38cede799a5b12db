import numpy as np
import pandas as pd
import pytest
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.estimators import SompClassifier
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_moons
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks


def clouds(each, classes=4, noise=0.3, seed=0):
    """Events in three views of eight, about centres that every seed shares."""
    centres = np.random.default_rng(99).normal(size=(classes, 3, 8))
    y = np.arange(each * classes) % classes
    return centres[y] + noise * np.random.default_rng(seed).normal(size=(len(y), 3, 8)), y


def flat(X):
    return X.reshape(len(X), -1)


@parametrize_with_checks([SompClassifier()])
@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


def test_column_names_are_checked():
    check_dataframe_column_names_consistency("SompClassifier", SompClassifier())


@pytest.mark.parametrize("kernel", [None, "linear", "gaussian"])
def test_one_example_per_class_is_enough(kernel):
    assert SompClassifier(kernel=kernel).fit(*clouds(1)).score(*clouds(25, seed=1)) == 1


def test_stacked_views_and_views_side_by_side_agree():
    (X, y), (new, _) = clouds(4), clouds(5, seed=1)
    side_by_side = SompClassifier([8, 8, 8]).fit(flat(X), y)
    assert_array_equal(
        SompClassifier().fit(X, y).decision_function(new), side_by_side.decision_function(flat(new))
    )


def test_units_and_offsets_of_features_do_not_matter():
    (X, y), (new, truth) = clouds(4), clouds(5, seed=1)
    units = np.logspace(-20, 20, 24).reshape(3, 8)
    moved, moved_new = (X + 1e8) * units, (new + 1e8) * units
    assert SompClassifier().fit(moved, y).score(moved_new, truth) == 1
    expected = SompClassifier(standardize=True).fit(X, y).decision_function(new)
    assert_allclose(
        SompClassifier(standardize=True).fit(moved, y).decision_function(moved_new), expected, atol=1e-4
    )


@pytest.mark.parametrize(("kernel", "each"), [("gaussian", 20), (None, 60)])
def test_a_view_of_noise_loses_its_weight(kernel, each):
    X, y = clouds(each, noise=1.2)
    X[:, 1:] = np.random.default_rng(1).normal(size=X[:, 1:].shape)
    assert SompClassifier(kernel=kernel).fit(X, y).weights_[0] > 0.7


def test_the_kernel_follows_the_data():
    X, y = clouds(10)
    gains = np.random.default_rng(1).choice([-100, -1, -0.01, 0.01, 1, 100], (len(X), 3, 1))
    assert SompClassifier().fit(X * gains, y).kernel_ == "linear"
    moons = SompClassifier().fit(*make_moons(200, noise=0.15, random_state=0))
    assert moons.kernel_ == "gaussian"
    assert moons.score(*make_moons(500, noise=0.15, random_state=1)) > 0.96


def test_complex_views_are_named_at_any_gain_and_phase():
    (X, y), (new, truth) = clouds(1), clouds(25, seed=1)
    gains = np.exp(3 * np.random.default_rng(2).normal(size=(100, 3, 2)).view(complex))
    assert SompClassifier().fit(X.view(complex), y).score(new.view(complex) * gains, truth) == 1


def test_an_event_far_from_every_example_still_gets_the_nearest_class():
    fitted = SompClassifier().fit([[0.0], [1], [2], [3]], [0, 0, 1, 1])
    assert_array_equal(fitted.predict([[-1e30], [-1e4], [50], [1e30]]), [0, 0, 1, 1])


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_a_missing_view_is_left_out(kernel):
    (X, y), (new, _) = clouds(3), clouds(5, seed=1)
    fixed = {"kernel": kernel, "sparsity": 3}
    without = SompClassifier(weights=[1, 1], **fixed).fit(X[:, 1:], y).explain(new[:, 1:])
    new[:, 0, 2] = np.nan
    explained = SompClassifier(weights=[1, 1, 1], **fixed).fit(X, y).explain(new)
    assert_allclose(explained.residuals, without.residuals, atol=1e-6)
    assert np.isnan(explained.view_residuals[..., 0]).all()


def test_examples_may_lack_views_too():
    X, y = clouds(3)
    X[np.arange(12), np.arange(12) % 3] = np.nan
    assert SompClassifier().fit(X, y).score(*clouds(25, seed=1)) == 1


def test_the_explanation_is_that_of_the_plain_pursuit():
    (X, y), (new, _) = clouds(3, noise=1), clouds(2, noise=1, seed=1)
    model = sf.Model([8, 8, 8])
    model.learn(flat(X), y.astype(str).tolist())
    options = model.options
    options.kernel, options.standardize, options.ridge = "linear", False, 0
    options.sparsity, options.weights = 5, [1, 2, 5]
    verdicts = sf.Classifier(model).classify(flat(new))

    unit = new / np.linalg.norm(new, axis=2, keepdims=True)
    code = sf.MultitaskSomp(X.swapaxes(0, 1), 5, weights=[1, 2, 5]).encode(unit.swapaxes(0, 1))
    members = y[code.support][..., None] == np.arange(4)
    rebuilt = np.einsum("ekc,ekq,ekqm->ecqm", members, code.coefficients, X[code.support])
    expected = ((unit[:, None] - rebuilt) ** 2).sum(axis=3)
    assert_array_equal(verdicts.support, code.support)
    assert_allclose(verdicts.view_residuals, expected, atol=1e-4)
    assert_allclose(verdicts.residuals, expected @ [1 / 8, 2 / 8, 5 / 8], atol=1e-4)


@pytest.mark.parametrize(
    ("names", "unknown"),
    [([0, 1, 2], -1), ([-1, 0, 1], -2), (["a", "b", "c"], "unknown"), (np.uint8([1, 2, 3]), -1)],
)
def test_strangers_get_a_label_that_no_class_has(names, unknown):
    (X, y), (new, truth) = clouds(5), clouds(10, seed=1)
    fitted = SompClassifier(strangers=True).fit(X[y < 3], np.array(names)[y[y < 3]])
    assert fitted.score(new, np.array([*names, unknown])[truth]) == 1
    assert_array_equal(fitted.explain(new).scores < 0.5, truth == 3)


def test_partial_fits_add_up_to_one_fit():
    (X, y), (new, _) = clouds(3), clouds(5, seed=1)
    stepwise = SompClassifier()
    for row in range(len(y)):
        assert row == 0 or stepwise.predict(X[:1]) == y[0]
        stepwise.partial_fit(X[row : row + 1], y[row : row + 1])
    assert_array_equal(stepwise.decision_function(new), SompClassifier().fit(X, y).decision_function(new))


def test_a_class_with_no_examples_yet_is_never_predicted():
    X, y = clouds(2)
    fitted = SompClassifier().partial_fit(X, y + 1, classes=range(6))
    assert fitted.decision_function(X).shape == (8, 6)
    assert_array_equal(fitted.predict(X), y + 1)


def test_verdicts_depend_on_neither_batch_nor_threads():
    fitted, (new, _) = SompClassifier(threads=3).fit(*clouds(20, noise=1)), clouds(20, seed=1)
    assert_array_equal(
        fitted.decision_function(new), [fitted.decision_function(event[None])[0] for event in new]
    )


@pytest.mark.parametrize(
    "names",
    [
        np.array([10, 9, -3, 2**62]),
        np.uint8([4, 3, 2, 1]),
        np.array([1.0, 2.0, 30.0, -4.0]),
        np.array([True, False, False, True]),
        np.array(["10", "9", "Tür", ""]),
        np.array(["=1+1", "b", "a", "None"], object),
    ],
    ids=lambda names: names.dtype.name,
)
def test_labels_names_and_settings_survive_saving(tmp_path, names):
    X, y = clouds(3)
    table = pd.DataFrame(flat(X), columns=[f"µ{n}" for n in range(24)])
    saved = SompClassifier([8, 16], sparsity=2, strangers=True, unknown_label=-7).fit(table, names[y])
    saved.save(tmp_path / "m")
    loaded = SompClassifier.load(tmp_path / "m")
    assert loaded.get_params() == saved.get_params()
    assert loaded.classes_.dtype == saved.classes_.dtype
    assert_array_equal(loaded.feature_names_in_, table.columns)
    assert_array_equal(loaded.decision_function(table), saved.decision_function(table))
    assert_array_equal(loaded.partial_fit(table, names[y]).predict(table), names[y])


def test_numbers_become_text_when_another_interface_adds_a_word(tmp_path):
    X, y = clouds(2)
    SompClassifier().fit(X[y < 3], y[y < 3]).save(tmp_path / "m")
    model = sf.Model.load(tmp_path / "m")
    model.learn(flat(X[y == 3]), "new")
    model.save(tmp_path / "m")
    assert SompClassifier.load(tmp_path / "m").predict(X[:4]).tolist() == ["0", "1", "2", "new"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"view_sizes": [8, 8]}, "add up to 16, but X has 24"),
        ({"view_sizes": [25, -1]}, r"view_sizes is \[25, -1\]"),
        ({"view_sizes": 3}, "view_sizes is 3"),
        ({"sparsity": 0}, "sparsity is 0"),
        ({"sparsity": -2}, "sparsity is -2"),
        ({"sparsity": 2.5}, "sparsity is 2.5"),
        ({"kernel": "rbf"}, "kernel is 'rbf'"),
        ({"weights": [1, 2]}, "weights has 2 entries"),
        ({"standardize": "yes"}, "standardize is 'yes'"),
    ],
)
def test_bad_settings_are_refused(options, words):
    X, y = clouds(2)
    with pytest.raises(ValueError, match=words):
        SompClassifier(**options).fit(flat(X), y)


def test_events_that_cannot_be_judged_are_refused():
    X, y = clouds(2)
    fitted = SompClassifier().fit(X, y)
    with pytest.raises(ValueError, match="X has 8 views of 3"):
        fitted.predict(X.swapaxes(1, 2))
    with pytest.raises(ValueError, match="complex, but the model's views are real"):
        fitted.predict(X * 1j)
    X[5, :, 0] = np.nan
    with pytest.raises(ValueError, match="row 5 of X holds a NaN in every view"):
        fitted.predict(X)


@pytest.mark.parametrize("kind", [float, complex])
def test_a_model_without_gram_matrices_agrees_with_one_that_has_them(kind):
    (X, y), (new, _) = clouds(3), clouds(5, seed=1)
    fixed = {"sparsity": 4, "weights": [1, 1, 1], "standardize": kind is float}
    fixed["kernel"] = "gaussian" if kind is float else "linear"
    X[0, 0] = np.nan
    padded = np.concatenate([X, np.full((5000, 3, 8), np.nan)]).view(kind).reshape(5012, -1)
    residuals = []
    for rows in padded[:12], padded:
        model = sf.Model([rows.shape[1] // 3] * 3, kind is complex)
        model.learn(rows, np.resize(y, len(rows)).astype(str).tolist())
        for name, value in fixed.items():
            setattr(model.options, name, value)
        model.options.widths, model.options.ridge = [16] * 3, 0.1
        residuals.append(sf.Classifier(model).classify(flat(new.view(kind))).view_residuals)
    assert_allclose(*residuals, atol=1e-5)


def test_a_change_in_a_feature_that_was_constant_marks_a_stranger():
    X, y = clouds(5)
    X[:, :, 0] = 0
    fitted = SompClassifier(strangers=True).fit(X, y)
    X[0, :, 0] = 30
    assert_array_equal(fitted.predict(X[:2]), [-1, 1])


@pytest.mark.parametrize("seed", range(4))
def test_classes_that_differ_in_one_view_only_are_told_apart(seed):
    rng, y = np.random.default_rng(seed), np.arange(220) % 4
    centres = np.zeros((4, 3, 8))
    centres[[1, 2, 3], [0, 1, 2], :4] = 8
    X = centres[y] + rng.normal(size=(220, 3, 8))
    assert SompClassifier().fit(X[:20], y[:20]).score(X[20:], y[20:]) >= 0.995


@pytest.mark.parametrize("sparsity", [1, 3])
def test_an_example_is_not_marked_down_for_a_view_that_it_lacks(sparsity):
    (X, y), (new, truth) = clouds(3), clouds(10, seed=1)
    X[y == 0, 1:] = np.nan
    fitted = SompClassifier(sparsity=sparsity, weights=[1, 3, 3], strangers=True).fit(X, y)
    assert np.mean(fitted.predict(new)[truth == 0] == 0) >= 0.9
