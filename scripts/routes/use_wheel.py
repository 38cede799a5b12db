"""Uses the package that pip installs: separates, names, and scans."""

import importlib.util
import pickle
import sys

import numpy as np
import sparsefusion
from sparsefusion.estimators import SompClassifier, SourceSeparation

rng = np.random.default_rng(0)


def check_estimators() -> None:
    sources = rng.laplace(size=(4000, 3))
    found = SourceSeparation(n_sources=3).fit_transform(sources @ rng.normal(size=(3, 3)))
    assert np.abs(np.corrcoef(sources.T, found.T)[:3, 3:]).max(axis=1).min() > 0.99

    labels = np.arange(60) % 3
    features = 3 * rng.normal(size=(3, 8))[labels] + rng.normal(size=(60, 8))
    fitted = pickle.loads(pickle.dumps(SompClassifier().fit(features[:30], labels[:30])))
    assert fitted.score(features[30:], labels[30:]) > 0.9


def check_scan() -> None:
    array = sparsefusion.AntennaArray.circle(5, 0.25)
    received = rng.normal(size=(100_000, 10)).view(complex)
    tone = 10 * np.exp(0.5j * np.arange(20_000))
    received[40_000:60_000] += np.outer(tone, array.response(433e6, 70))
    [event] = sparsefusion.scan(received, 250e3, frequency=433e6, array=array)
    assert abs(event.azimuth - 70) < 1, event


if "--beside-gnuradio" in sys.argv:
    from gnuradio import sparsefusion as with_blocks

    with_blocks.scanner(250e3, 5, array=with_blocks.AntennaArray.circle(5, 0.25))
    importlib.import_module("gnuradio.sparsefusion.estimators")  # so both list the same submodules
    assert {name for name in dir(sparsefusion) if name[0] != "_"} <= set(dir(with_blocks))
else:
    assert importlib.util.find_spec("gnuradio") is None
check_estimators()
check_scan()
print(f"sparsefusion {sparsefusion.__version__} works on NumPy {np.__version__}")
