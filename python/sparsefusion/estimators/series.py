"""Raw series as users hold them, and as a model does: side by side, padded with NaN."""

from typing import Any

import numpy as np

SHAPES = "an array (events, sensors, time) or (events, time), or a list of arrays (sensors, time)"


def padded_series(X: Any, sensors: int | None) -> np.ndarray:
    """(events, sensors, time), checked against the `sensors` of a fitted model."""
    events = [np.asarray(event) for event in X] if _is_ragged(X) else np.asarray(X)
    if len(events) == 0 or any(np.ndim(event) not in (1, 2) or np.size(event) == 0 for event in events):
        raise ValueError(f"with series=True, X must be {SHAPES}, and not empty")
    if any(np.iscomplexobj(event) for event in events):
        raise ValueError("series must be real; give the real and imaginary parts as two sensors")
    if isinstance(events, np.ndarray):
        series = events.astype(float, copy=False).reshape(len(events), -1, events.shape[-1])
    else:
        events = [np.atleast_2d(event) for event in events]
        if len(counts := {len(event) for event in events}) > 1:
            raise ValueError(f"the events have {sorted(counts)} sensors; each must be (sensors, time)")
        series = np.full((len(events), len(events[0]), max(event.shape[1] for event in events)), np.nan)
        for row, event in zip(series, events, strict=True):
            row[:, : event.shape[1]] = event
    if sensors not in (None, series.shape[1]):
        raise ValueError(f"X has {series.shape[1]} sensors, but the model has {sensors}; X must be {SHAPES}")
    if not np.isfinite(series).all():
        _require_a_live_sensor(series)
    return series


def _is_ragged(X: Any) -> bool:
    return isinstance(X, list | tuple) or (np.ndim(X) == 1 and np.asarray(X).dtype == object)


def _require_a_live_sensor(series: np.ndarray) -> None:
    if np.isinf(series).any():
        raise ValueError("X holds infinity; a dead sensor or a shorter series takes NaN")
    known = ~np.isnan(series)
    lengths = series.shape[2] - known.any(axis=1)[:, ::-1].argmax(axis=1)
    if (lost := known.sum(axis=2).max(axis=1) < lengths).any():
        raise ValueError(f"event {lost.argmax()} of X has a gap of NaN in every sensor; fill it first")
