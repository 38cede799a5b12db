"""A simulated EEG: rhythms and blinks under electrodes that each drift."""

from typing import NamedTuple

import edfio
import numpy as np
from gnuradio.sparsefusion.command.electrodes import place
from scipy.signal import lfilter

EEG_RATE = 128
NAMES = ("Fp1", "Fp2", "F7", "Fz", "F8", "C3", "Cz", "C4", "P7", "Pz", "P8", "Oz")


class Eeg(NamedTuple):
    leads: np.ndarray  # a row per sample, in microvolts
    blinks: np.ndarray  # their part of the leads


def simulate(seconds=60, drift=300, names=NAMES, seed=0):
    rng, length = np.random.default_rng(seed), seconds * EEG_RATE
    places = np.array([place(name.upper()) for name in names])

    def heard(position):
        gains = 1 / ((places - position) ** 2).sum(axis=1)
        return gains / gains.max()

    leads = 0.3 * rng.standard_normal((length, len(names)))
    for below, hertz in zip(places[2:], rng.uniform(4, 30, len(names)), strict=False):
        feedback = [1, -1.8 * np.cos(2 * np.pi * hertz / EEG_RATE), 0.81]
        rhythm = lfilter([1], feedback, rng.laplace(size=length))
        leads += np.outer(10 * rhythm / rhythm.std(), heard(0.6 * below))
    onsets = rng.random(length) < 0.3 / EEG_RATE
    blinks = np.outer(np.convolve(onsets, 150 * np.hanning(EEG_RATE // 3), "same"), heard([0, 1.1, -0.1]))
    hertz, phases = rng.uniform(0.01, 0.2, (5, len(names))), rng.uniform(0, 7, (5, len(names)))
    time = np.arange(length)[:, np.newaxis, np.newaxis] / EEG_RATE
    return Eeg(leads + blinks + drift * np.sin(2 * np.pi * hertz * time + phases).mean(axis=1), blinks)


def save_edf(path, leads, notes=(), names=NAMES):
    signals = [
        edfio.EdfSignal(lead, EEG_RATE, label=f"EEG {n}-REF") for n, lead in zip(names, leads.T, strict=True)
    ]
    edfio.Edf(signals, annotations=[edfio.EdfAnnotation(*note) for note in notes]).write(path)


def blink_left(cleaned, eeg):
    """The largest part of a 150 microvolt blink that any lead still holds, or has lost too much of."""
    blink, fast = (np.diff(x, axis=0) for x in (eeg.blinks[:, 0], cleaned - (eeg.leads - eeg.blinks)))
    return eeg.blinks.max() * np.abs(blink @ fast).max() / (blink @ blink)


def blink_source(sources, eeg):
    steps = np.diff(sources, axis=0)
    return int(np.abs(np.diff(eeg.blinks[:, 0]) @ steps / np.linalg.norm(steps, axis=0)).argmax())
