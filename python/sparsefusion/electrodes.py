"""Electrodes' names, and their places on a spherical head by the 10-10 system's definition.

The arcs from nasion to inion and from ear to ear are 180 degrees long, so a step of 10% is 18 degrees.
Odd numbers are on the left (Jasper 1958; Oostenveld and Praamstra 2001).
"""

import re
from collections.abc import Sequence

import numpy as np

STEP = np.radians(18)
RING = 4 * STEP  # from Cz to the ring through Fpz, T7 and Oz
# Each row's steps from Cz towards the nose. On the ring it lies five steps less from the nose.
ROWS = {"N": 5, "FP": 4, "AF": 3, "F": 2, "FC": 1, "FT": 1, "C": 0, "T": 0}
ROWS |= {"CP": -1, "TP": -1, "P": -2, "PO": -3, "O": -4, "I": -5}
OLD_NAMES = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8", "T1": "FT9", "T2": "FT10"}
OLD_NAMES |= {"A1": "T9", "A2": "T10", "M1": "TP9", "M2": "TP10"}  # ear lobes and mastoids
KINDS = re.compile(r"(?<![a-z])(EEG|ECG|EKG|EOG|EMG|EXG|MEG)", re.IGNORECASE)
FEWEST_FOR_A_MAP = 4


def are_electrodes(names: Sequence[str]) -> bool:
    """Whether most of the names are those of a biosignal's channels."""
    return 2 * sum(bool(KINDS.search(name)) or place(_words(name)[0]) is not None for name in names) > len(
        names
    )


def scalp_positions(names: Sequence[str]) -> dict[int, tuple[float, float]]:
    """The channels that have a place, seen from above with the nose up; the ring has radius 1.

    Empty if they are too few for a map, or if they are bipolar, and so measure no one place.
    """
    words = [_words(name) for name in names]
    places = {n: where for n, own in enumerate(words) if (where := place(own[0])) is not None}
    references = {OLD_NAMES.get(w, w) for n in places for w in words[n][1:2] if place(w) is not None}
    is_bipolar = len(references - {"T9", "T10", "TP9", "TP10"}) > 1
    points = {n: _from_above(where) for n, where in places.items()}
    return {} if is_bipolar or len(set(points.values())) < FEWEST_FOR_A_MAP else points


def _words(name: str) -> list[str]:
    """Of "EEG Fp1-REF" or "Fc5.": the electrode, and then any reference."""
    return re.findall(r"[A-Z0-9]+", re.sub(r"^\W*EEG", "", name.upper())) or [""]


def place(name: str) -> np.ndarray | None:
    """A unit vector of right, front and up, for a name in capitals."""
    parts = re.fullmatch(r"([A-Z]+?)(Z|[1-9]|10)", OLD_NAMES.get(name, name))
    if not parts or parts[1] not in ROWS:
        return None
    row = ROWS[parts[1]]
    middle = _on_head(row * STEP, 0)
    if parts[2] == "Z":
        return middle
    number = int(parts[2])
    side, column = (-1 if number % 2 else 1), (number + 1) // 2
    azimuth = side * (5 - np.clip(row, -4, 4)) * STEP
    if abs(row) == 5 or column == 5:
        return _on_head(RING + STEP, azimuth)
    end = _on_head(RING, azimuth)
    return end if abs(row) == 4 else _along_row(middle, end, column / 4)


def _on_head(polar: float, azimuth: float) -> np.ndarray:
    return np.array([np.sin(polar) * np.sin(azimuth), np.sin(polar) * np.cos(azimuth), np.cos(polar)])


def _along_row(middle: np.ndarray, end: np.ndarray, share: float) -> np.ndarray:
    """A row is the arc of the circle through its middle and its two ends, divided evenly."""
    sideways = np.array([end[0], 0, 0])
    inwards = end - sideways - middle
    depth = np.linalg.norm(inwards)
    radius = (end[0] ** 2 + depth**2) / (2 * depth)
    angle = share * np.arccos(1 - depth / radius)
    return middle + radius * (np.sin(angle) * sideways / abs(end[0]) + (1 - np.cos(angle)) * inwards / depth)


def _from_above(where: np.ndarray) -> tuple[float, float]:
    """The azimuthal equidistant projection."""
    radius, azimuth = np.arccos(np.clip(where[2], -1, 1)) / RING, np.arctan2(where[0], where[1])
    return round(radius * np.sin(azimuth), 6), round(radius * np.cos(azimuth), 6)
