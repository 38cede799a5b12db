"""An antenna array, the waves that reach it, and the recording that it makes.

Positions follow SigMF's spatial extension: x is the boresight, y is to its left, and azimuth runs
clockwise from the boresight.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .transmitters import Rng, noise

LIGHT = 299_792_458.0  # m/s
SPACING = 0.42  # wavelengths between neighbours: under a half, so that no two directions look alike
SCATTER_DB = -20  # what the surroundings add to the direct wave


@dataclass(frozen=True)
class Transmission:
    emitter: int
    label: str
    azimuth: float  # degrees
    start: float  # seconds
    duration: float
    offset: float  # Hz from the centre
    width: float  # Hz; it has hardly any power outside
    message: str | None = None  # what a decoder should read, where that is known


@dataclass(frozen=True)
class Reception:
    """What an array heard, and the truth about it."""

    received: np.ndarray  # a column per antenna, within ±1
    rate: float
    frequency: float
    positions: np.ndarray  # a row (x, y, z) per antenna, in metres
    transmissions: Sequence[Transmission]

    def save(self, stem: Path | str) -> Path:
        """Writes SigMF with the geometry, in an RTL-SDR's eight bits. Returns the metadata's path."""
        codes = self.received.view(np.float32) * np.float32(128) + np.float32(128)
        codes.clip(0, 255, out=codes).astype(np.uint8).tofile(f"{stem}.sigmf-data")
        layout = {
            "core:datatype": "cu8",
            "core:version": "1.2.0",
            "core:sample_rate": self.rate,
            "core:num_channels": len(self.positions),
            "core:extensions": [{"name": "spatial", "version": "1.0.0", "optional": True}],
            "spatial:num_elements": len(self.positions),
            "spatial:channel_index": 0,
        }
        capture = {
            "core:sample_start": 0,
            "core:frequency": self.frequency,
            "spatial:element_geometry": [{"point": point} for point in self.positions.tolist()],
        }
        path = Path(f"{stem}.sigmf-meta")
        path.write_text(json.dumps({"global": layout, "captures": [capture], "annotations": []}))
        return path


def ring(antennas: int, frequency: float) -> np.ndarray:
    """The positions on a circle that suits this frequency, clockwise from the boresight."""
    radius = SPACING * LIGHT / frequency / (2 * np.sin(np.pi / max(antennas, 2)))
    angles = 2 * np.pi * np.arange(antennas) / antennas
    return radius * np.column_stack([np.cos(angles), 0 - np.sin(angles), 0 * angles])


def steering(positions: np.ndarray, frequency: float, azimuth: float, elevation: float = 0.0) -> np.ndarray:
    """Each antenna's response to a plane wave. Angles are in degrees."""
    around, up = np.radians([azimuth, elevation])
    towards = np.array([np.cos(around) * np.cos(up), -np.sin(around) * np.cos(up), np.sin(up)])
    return np.exp(2j * np.pi * frequency / LIGHT * (positions @ towards))


def arrival(
    rng: Rng, positions: np.ndarray, frequency: float, azimuth: float, elevation: float = 0.0
) -> np.ndarray:
    """The direct wave and what is scattered, with a random phase."""
    heard = steering(positions, frequency, azimuth, elevation) + noise(rng, len(positions), SCATTER_DB)
    return (heard * np.exp(2j * np.pi * rng.random())).astype(np.complex64)


def degrees_apart(one: float, other: float) -> float:
    return abs((one - other + 180) % 360 - 180)
