"""The separator, the pair of blocks and SourceSeparation share one estimator, so they agree."""

import numpy as np
import pytest
from gnuradio.sparsefusion.estimators import SourceSeparation
from gnuradio.sparsefusion.simulation import scenes, scores
from separator_graph import diagonalize, measure, separate

WINDOW, USED = 16384, 6 * 16384
STEADY = [name for name in scenes.SCENES if name not in ("goes and returns", "moving")] + ["cheap receiver"]


def through_the_pair(received):
    matrices = diagonalize(measure(received), USED // WINDOW)
    windows = np.split(received, len(matrices), axis=1)
    return np.hstack([matrix @ window for matrix, window in zip(matrices, windows, strict=True)])


@pytest.mark.parametrize("name", STEADY)
def test_all_three_are_within_1_db_of_each_other(name, monkeypatch):
    monkeypatch.setattr(scenes, "LENGTH", 102_000)
    scene = (scenes.SCENES | scenes.HARDWARE)[name](np.random.default_rng(3))
    received = scene.received[:, :USED]
    offsets = received.mean(axis=1, keepdims=True) * (name == "cheap receiver")
    routes = [
        separate(received).outputs,
        through_the_pair(received - offsets),
        SourceSeparation("auto").fit_transform(received.T).T,
        SourceSeparation().fit_transform(received.T).T,
    ]
    scored = slice(USED // scores.SEGMENT * scores.SEGMENT)
    for source, on_air in zip(scene.sources[:, scored], scene.scored[:, scored], strict=True):
        sinrs = [max(scores.sinr_db(row[scored], source, on_air) for row in outputs) for outputs in routes]
        assert np.ptp(sinrs) <= 1, sinrs
