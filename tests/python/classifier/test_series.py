import pickle

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.estimators import SompClassifier
from gnuradio.sparsefusion.simulation.gestures import gesture
from numpy.testing import assert_allclose, assert_array_equal


def gestures(each, seed=0, lengths=(100,), kinds=4):
    rng, y = np.random.default_rng(seed), np.arange(each * kinds) % kinds
    return [gesture(rng, kind, length=rng.choice(lengths)) for kind in y], y


@pytest.fixture(scope="module")
def fitted():
    return SompClassifier(series=True).fit(*gestures(4))


def test_series_are_named_where_their_samples_as_features_are_not(fitted):
    (X, y), (new, truth) = gestures(2), gestures(15, seed=1)
    assert fitted.score(np.array(new), truth) >= 0.95
    raw, series = (SompClassifier(series=is_on).fit(np.array(X), y) for is_on in (False, True))
    assert series.score(new, truth) > raw.score(np.array(new), truth) + 0.2


def test_lengths_may_differ_and_padding_changes_nothing():
    (X, y), (new, truth) = gestures(4, lengths=range(70, 130)), gestures(10, seed=1, lengths=(60, 100, 250))
    whole = SompClassifier(series=True).fit(X, y)
    assert whole.score(new, truth) >= 0.9
    alone = [whole.decision_function([event])[0] for event in new]
    assert_array_equal(whole.decision_function(new), alone)
    stepwise = SompClassifier(series=True).partial_fit(X[:1], y[:1]).partial_fit(X[1:], y[1:])
    assert_array_equal(stepwise.decision_function(new), alone)
    assert len(whole.predict([np.ones((3, 1)), np.eye(3)])) == 2


@pytest.mark.parametrize("value", [np.nan, 0])
def test_a_dead_sensor_is_left_out(fitted, value):
    new, truth = gestures(10, seed=1)
    new = np.array(new)
    new[:, 1] = value
    why = fitted.explain(new)
    assert np.mean(why.labels == truth) >= 0.9
    assert np.isnan(why.view_residuals[..., 1]).all() and np.isfinite(why.view_residuals[..., 0]).all()


def test_examples_may_have_dead_sensors_and_sensors_any_units():
    (X, y), (new, truth) = gestures(4), gestures(10, seed=1)
    X, units = np.array(X), np.array([[1e-12], [1], [1e9]])
    X[np.arange(6), np.arange(6) % 3] = np.nan
    assert (
        SompClassifier(series=True).fit((X + 1e4) * units, y).score((np.array(new) + 1e4) * units, truth)
        >= 0.9
    )


def test_strangers_are_refused():
    new, truth = gestures(10, seed=1, kinds=6)
    named = SompClassifier(series=True, strangers=True).fit(*gestures(8)).predict(new)
    assert np.mean(named[truth < 4] == truth[truth < 4]) >= 0.85 and np.mean(named[truth >= 4] == -1) >= 0.7


def test_the_file_serves_the_estimator_and_the_block(fitted, tmp_path):
    fitted.save(tmp_path / "m")
    (new, truth), longer = gestures(2, seed=1), gesture(np.random.default_rng(2), 3, length=170)
    for again in SompClassifier.load(tmp_path / "m"), pickle.loads(pickle.dumps(fitted)):
        assert_allclose(again.predict_proba(new), fitted.predict_proba(new), atol=1e-5)
    graph, block, sink = gr.top_block(), sf.somp_classifier(tmp_path / "m"), blocks.message_debug()
    for sensor, rows in enumerate(np.swapaxes(new, 0, 1)):
        graph.connect(blocks.vector_source_f(rows.ravel().tolist(), vlen=100), (block, sensor))
    graph.msg_connect(block, "events", sink, "store")
    block._post(pmt.intern("views"), pmt.make_tuple(pmt.PMT_NIL, *map(pmt.to_pmt, longer[1:])))
    graph.run()
    labels = [pmt.to_python(sink.get_message(n))["label"] for n in range(sink.num_messages())]
    assert labels == ["3", *map(str, truth)]


def test_mistakes_are_refused(fitted):
    X, y = gestures(1)
    holed = np.array(X)
    holed[2, :, 50] = np.nan
    for cause, mistake in {
        "X has 100 sensors, but the model has 3": lambda: fitted.predict(np.swapaxes(X, 1, 2)),
        "event 2 of X has a gap": lambda: fitted.predict(holed),
        "must be real": lambda: fitted.predict(1j * np.array(X)),
        "do not apply to series": lambda: SompClassifier(series=True, sparsity=3).fit(X, y),
        "the limit is 10000": lambda: SompClassifier(series=True).fit(np.ones((10_001, 2)), np.ones(10_001)),
    }.items():
        with pytest.raises(ValueError, match=cause):
            mistake()


def test_slow_swings_are_named_under_white_noise():
    rng, kinds = np.random.default_rng(0), np.arange(230) % 10
    X = np.array([gesture(rng, kind, noise=1.5) for kind in kinds])
    assert SompClassifier(series=True).fit(X[:30], kinds[:30]).score(X[30:], kinds[30:]) > 0.72
