"""Spectrograms of a recording of any length, for pictures."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from ..recordings import Recording
from ..recordings.recording import CHUNK_VALUES
from .tuning import Tuning

COLUMNS = 600  # up to twice as many
MOST_STREAMS = 16


@dataclass(frozen=True)
class Spectrogram:
    name: str
    power: np.ndarray  # a row per frequency, from the lowest
    duration: float  # seconds, or samples if the rate is not known
    rate: float | None


def spectrograms_of(recording: Recording, tuning: Tuning, bins: int = 256) -> list[Spectrogram]:
    """Of the tuned band in each channel that is not idle.

    A column is the sum of many frames, so that a short burst shows in a long recording.
    """
    step, names = tuning.decimation(recording), recording.channels[:MOST_STREAMS]
    bins = bins if recording.length >= 128 * bins * step else 64
    size = bins * step
    per_column = max(1, recording.length // size // COLUMNS)
    frames = recording.length // size // per_column * per_column
    shown = round(tuning.centre / (recording.rate or 1) * size) + np.arange(-bins // 2, bins // 2)
    window = np.blackman(size).astype(np.float32)

    powers = np.zeros((frames // per_column, len(names), bins))
    batch = max(1, CHUNK_VALUES // size // len(recording.channels))
    for first in range(0, frames, batch):
        count = min(batch, frames - first)
        samples = recording.samples.read(first * size, count * size)[:, : len(names)]
        spectra = fft.fft(samples.reshape(count, size, -1).swapaxes(1, 2) * window)[..., shown]
        columns, starts = np.unique(np.arange(first, first + count) // per_column, return_index=True)
        powers[columns] += np.add.reduceat(np.nan_to_num(np.abs(spectra), posinf=0) ** 2, starts)
    duration, rate = frames * size / (recording.rate or 1), recording.rate and recording.rate / step
    each = zip(names, powers.transpose(1, 2, 0), strict=True)
    return [Spectrogram(name, power, duration, rate) for name, power in each if power.any()]
