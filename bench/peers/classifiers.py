"""scikit-learn's classifiers at their defaults."""

import time

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def svm(X: np.ndarray, y: np.ndarray, new: np.ndarray, truth: np.ndarray) -> tuple[float, float, float]:
    """Seconds to fit, seconds per event, and the share named rightly."""
    start = time.process_time()
    fitted = make_pipeline(StandardScaler(), SVC()).fit(X, y)
    middle = time.process_time()
    score = float(fitted.score(new, truth))
    return middle - start, (time.process_time() - middle) / len(new), score
