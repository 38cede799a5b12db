"""Recordings of sensors, as events for a model of raw series."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..recordings import Recording
from ..recordings.channels import listed
from .inputs import Input
from .labels import storable
from .stretches import labelled_stretches

MOST_VALUES = 1 << 20  # of one event, as in a model
RATE_TOLERANCE = 0.02  # a logger's own clock, as its time column gives it


@dataclass(frozen=True)
class Series:
    label: str
    values: np.ndarray  # a row per sensor
    sensors: tuple[str, ...]
    rate: float | None

    def for_model(self, sensors: Sequence[str], rate: float | None) -> np.ndarray:
        """One row of features. Sensors are matched by name where the names are the same, else by place."""
        if self.rate and rate and abs(self.rate / rate - 1) > RATE_TOLERANCE:
            raise ValueError(f"has {self.rate:g} samples a second, but the examples have {rate:g}")
        if len(set(sensors)) == len(sensors) and set(sensors) <= set(self.sensors):
            return self.values[[self.sensors.index(name) for name in sensors]].reshape(1, -1)
        moved = any(
            name in sensors and name != usual for name, usual in zip(self.sensors, sensors, strict=False)
        )
        if len(sensors) != len(self.sensors) or moved:
            raise ValueError(
                f"has the channels {listed(self.sensors)}, but the examples have {listed(sensors)}"
            )
        return self.values.reshape(1, -1)


def labelled_series(source: Input) -> list[Series]:
    recording = source.open()
    return [
        _read(recording, part.label, part.first, part.end) for part in labelled_stretches(source, recording)
    ]


def whole_series(source: Input) -> Series:
    recording = source.open()
    return _read(recording, "", 0, recording.length)


def side_by_side(sensors: Sequence[np.ndarray]) -> np.ndarray:
    """Tables with a row per event, each padded with NaN to the widest."""
    widest = max(table.shape[1] for table in sensors)
    return np.hstack([np.pad(t, ((0, 0), (0, widest - t.shape[1])), constant_values=np.nan) for t in sensors])


def _read(recording: Recording, label: str, first: int, end: int) -> Series:
    if recording.is_complex:
        raise ValueError("is IQ, and series are real-valued")
    count = min(end, recording.length) - first
    if not 0 < count * len(recording.channels) <= MOST_VALUES:
        raise ValueError(
            f"an event has {count * len(recording.channels):,} values; it must have 1 to {MOST_VALUES:,}"
        )
    sensors = tuple(map(storable, recording.channels))
    return Series(label, recording.samples.read(first, count).T.astype(float), sensors, recording.rate)
