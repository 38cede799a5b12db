import re

import numpy as np
from command_samples import radio_mixture, save_sigmf
from gnuradio.sparsefusion.estimators import SompClassifier


def test_the_starter_model_is_known_by_its_name(run):
    assert re.search(r"examples +[1-9]", run("info common"))


def test_a_model_of_series_names_its_method(run):
    series = np.random.default_rng(0).standard_normal((6, 2, 40))
    SompClassifier(series=True).fit(series, ["a", "b"] * 3).save("x.model")
    assert "ridge regression" in run("info x.model")


def test_gaps_are_counted(run):
    captures = [{"sample_start": 0}, {"sample_start": 50, "global_index": 80}]
    assert re.search(r"gaps +1\n", run("info", save_sigmf("x", radio_mixture(100)[1], captures=captures)))
