"""scikit-learn's classifiers at their defaults."""

import numpy as np
from measure import seconds
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def svm(X: np.ndarray, y: np.ndarray, new: np.ndarray, truth: np.ndarray) -> tuple[float, float, float]:
    """Seconds to fit, seconds per event, and the share named rightly."""
    fitted = make_pipeline(StandardScaler(), SVC())
    fit = seconds(lambda: fitted.fit(X, y), 0.1)
    return fit, seconds(lambda: fitted.predict(new), 0.1) / len(new), float(fitted.score(new, truth))


def minirocket(
    X: np.ndarray, y: np.ndarray, new: np.ndarray, truth: np.ndarray
) -> tuple[float, float, float]:
    """The same for aeon's MiniRocket with its ridge classifier, on one thread and once it is compiled."""
    from aeon.classification.convolution_based import MiniRocketClassifier

    fitted = MiniRocketClassifier(n_jobs=1, random_state=0)
    fitted.fit(X[:20], y[:20]).predict(new[:2])
    fit = seconds(lambda: fitted.fit(X, y), 0.1)
    return fit, seconds(lambda: fitted.predict(new), 0.1) / len(new), float(fitted.score(new, truth))
