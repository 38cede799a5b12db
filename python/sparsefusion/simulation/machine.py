"""A motor that three sensors watch, in good health and with faults."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from .. import _native
from .scratch import scratch_file
from .transmitters import Rng

VIEW_SIZES = (32, 24, 16)  # bands of the spectra of sound, vibration and current

# Where each spectrum has a peak, from 0 to 1. No one sensor tells all the states apart.
STATES = {
    "healthy": (0.2, 0.2, 0.3),
    "worn bearing": (0.7, 0.2, 0.3),
    "imbalance": (0.2, 0.6, 0.3),
    "broken rotor bar": (0.2, 0.2, 0.7),
}


def measure(rng: Rng, states: Sequence[str]) -> list[np.ndarray]:
    """For each sensor, a row per entry of `states`."""
    peaks = np.array([STATES[state] for state in states]) + rng.normal(0, 0.02, (len(states), 1))
    views = []
    for peak, size in zip(peaks.T, VIEW_SIZES, strict=True):
        spectra = np.exp(-(((np.linspace(0, 1, size) - peak[:, None]) / 0.1) ** 2))
        views.append((spectra + rng.rayleigh(0.08, spectra.shape)).astype(np.float32))
    return views


@cache
def readings(sensor: int) -> tuple[float, ...]:
    """One sensor's vectors end to end, as the motor goes through the STATES in order, ten times."""
    return tuple(measure(np.random.default_rng(0), 10 * list(STATES))[sensor].ravel().tolist())


@cache
def model_file() -> str:
    """A temporary model, learnt from five other events in each state."""
    states = 5 * list(STATES)
    model = _native.Model(VIEW_SIZES)
    model.learn(np.hstack(measure(np.random.default_rng(1), states)), states)
    path = scratch_file("motor.model")
    _native.Classifier(model).model.save(path)
    return path
