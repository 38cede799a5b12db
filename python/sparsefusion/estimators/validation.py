"""scikit-learn's checks of X, across its releases and extended to complex numbers."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import assert_all_finite, validation

if hasattr(validation, "validate_data"):
    _validate = validation.validate_data
    _NO_FINITE_CHECK = {"ensure_all_finite": False}
else:  # before scikit-learn 1.6
    from sklearn.base import BaseEstimator

    _validate = BaseEstimator._validate_data
    _NO_FINITE_CHECK = {"force_all_finite": False}


def validated(
    estimator: Any, X: Any, reset: bool, allow_nan: bool = False, check_finite: bool = True
) -> np.ndarray:
    """X as a 2-D array of floats or complex numbers. Records or checks its width and column names."""
    if not sparse.issparse(X) and np.iscomplexobj(values := np.asarray(X)):
        stand_in = X.abs() if hasattr(X, "columns") else values.real
        _validate(estimator, stand_in, reset=reset, **_NO_FINITE_CHECK)
    else:
        values = _validate(estimator, X, reset=reset, dtype=[np.float64, np.float32], **_NO_FINITE_CHECK)
    if check_finite:
        assert_all_finite(values, allow_nan=allow_nan, input_name="X")
    return values
