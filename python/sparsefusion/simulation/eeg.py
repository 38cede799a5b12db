"""Something like an EEG: rhythms and blinks, under electrodes that each drift."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from ..electrodes import place

RATE = 128
NAMES = ("Fp1", "Fp2", "F7", "Fz", "F8", "C3", "Cz", "C4", "P7", "Pz", "P8", "Oz")
BLINK_UV, RHYTHM_UV, NOISE_UV = 150, 10, 0.3


class Eeg(NamedTuple):
    leads: np.ndarray  # a row per sample, in microvolts
    blinks: np.ndarray  # their part of the leads

    def blink_source(self, sources: np.ndarray) -> int:
        """The column that is most like the blinks. Steps from sample to sample ignore the drift."""
        steps = np.diff(sources, axis=0)
        return int(np.abs(np.diff(self.blinks[:, 0]) @ steps / np.linalg.norm(steps, axis=0)).argmax())

    def blink_left(self, cleaned: np.ndarray) -> float:
        """The microvolts of a blink that the worst lead still holds, or has lost too many of."""
        blink = np.diff(self.blinks[:, np.ptp(self.blinks, axis=0).argmax()])
        errors = np.diff(cleaned - (self.leads - self.blinks), axis=0)
        return BLINK_UV * np.abs(blink @ errors).max() / (blink @ blink)


def simulate(seconds: int = 60, drift: float = 300, names: Sequence[str] = NAMES, seed: int = 0) -> Eeg:
    """Each electrode wanders below 0.2 Hz, by up to `drift` microvolts."""
    rng, length = np.random.default_rng(seed), seconds * RATE
    places = np.array([place(name.upper()) for name in names])

    def heard(position: Sequence[float]) -> np.ndarray:
        gains = 1 / ((places - position) ** 2).sum(axis=1)
        return gains / gains.max()

    leads = NOISE_UV * rng.standard_normal((length, len(names)))
    for electrode, hertz in zip(places[2:], rng.uniform(4, 30, len(names)), strict=False):
        resonance = [1, -1.8 * np.cos(2 * np.pi * hertz / RATE), 0.81]
        rhythm = lfilter([1], resonance, rng.laplace(size=length))
        leads += np.outer(RHYTHM_UV * rhythm / rhythm.std(), heard(0.6 * electrode))
    onsets = rng.random(length) < 0.3 / RATE
    blinks = np.outer(np.convolve(onsets, BLINK_UV * np.hanning(RATE // 3), "same"), heard([0, 1.1, -0.1]))
    rates, phases = rng.uniform(0.01, 0.2, (5, len(names))), rng.uniform(0, 7, (5, len(names)))
    time = np.arange(length)[:, np.newaxis, np.newaxis] / RATE
    return Eeg(leads + blinks + drift * np.sin(2 * np.pi * rates * time + phases).mean(axis=1), blinks)
