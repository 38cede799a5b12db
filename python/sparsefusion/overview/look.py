"""The colours and the placing of names, for a band's waterfall and compass."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

Thing = TypeVar("Thing")

BACKGROUND, SURFACE, RULE, DIM, BRIGHT = "#0d111c", "#171d2e", "#323c57", "#93a0bb", "#f2f5fb"
# Bright enough for the waterfall, and far apart in hue for neighbouring numbers.
COLOURS = (
    "#4cc9f0", "#ffb703", "#80ed99", "#ff7eb6", "#b79cff", "#ff8c42",
    "#2ee6d6", "#f4f06b", "#7aa2ff", "#ff6b6b", "#c3e88d", "#f0a6ff",
)  # fmt: skip
# The waterfall is nearly grey, so that colour always means an emitter.
SHADES = np.column_stack(
    [
        np.interp(np.arange(256), (0, 70, 170, 255), levels)
        for levels in ((8, 40, 112, 232), (11, 52, 130, 238), (22, 88, 172, 250))
    ]
).astype(np.uint8)
SPAN_DB = 45  # from the darkest shade to the brightest
FLOOR_PERCENTILE = 20  # even a crowded band has this much bare noise
LONGEST_NAME = 18  # characters, on a waterfall or a compass


def noise_floor(levels: np.ndarray) -> float:
    return float(np.percentile(levels, FLOOR_PERCENTILE))


def shade_numbers(levels: np.ndarray, floor: float) -> np.ndarray:
    """Rows of SHADES, for levels in dB."""
    return ((levels - floor) * (255 / SPAN_DB)).clip(0, 255).astype(np.uint8)


def short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def round_values(low: float, high: float, most: int) -> list[float]:
    """Up to about `most` ticks for an axis, a round step apart."""
    decade = 10 ** math.floor(math.log10((high - low) / most))
    step = next(n * decade for n in (1, 2, 5, 10) if n * decade * most >= high - low)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def frequency_ticks(centre: float | None, rate: float, most: int) -> list[tuple[float, str]]:
    """Each as a share of the way across the band, and its text. The last has the unit."""
    low = (centre or 0) - rate / 2
    unit, name = (1e6, "MHz") if centre else (1e3, "kHz")
    values = round_values(low + 0.02 * rate, low + 0.97 * rate, most)
    return [((x - low) / rate, f"{x / unit:.9g}" + f" {name}" * (x == values[-1])) for x in values]


class Rectangle(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def meets_any(self, others: Iterable["Rectangle"]) -> bool:
        left, top, right, bottom = self.left, self.top, self.left + self.width, self.top + self.height
        return any(x < right and left < x + w and y < bottom and top < y + h for x, y, w, h in others)


def place_tags(
    wanted: Sequence[tuple[Thing, Rectangle, float]], height: float, bounds: Rectangle
) -> Iterator[tuple[Thing, Rectangle]]:
    """Finds room for a tag of each width at its box, for the first in `wanted` first.

    A tag covers no other tag and no burst's box. One that finds no room is left out.
    """
    taken = [box for _, box, _ in wanted if not _is_station(box, bounds)]
    for thing, box, width in wanted:
        for left, top in _tag_corners(box, width, height, _is_station(box, bounds)):
            tag = Rectangle(
                min(max(left, bounds.left), bounds.left + bounds.width - width), top, width, height
            )
            if bounds.top <= top <= bounds.top + bounds.height - height and not tag.meets_any(taken):
                taken.append(tag)
                yield thing, tag
                break


def _is_station(box: Rectangle, bounds: Rectangle) -> bool:
    return box.height > bounds.height / 4


def _tag_corners(
    box: Rectangle, width: float, height: float, may_be_inside: bool
) -> Iterator[tuple[float, float]]:
    """Within the box, from the top down; then above it, below it and beside it."""
    middle, step, gap = box.left + (box.width - width) / 2, 1.15 * height, 0.05 * width
    for row in range(int(box.height / step) * may_be_inside):
        yield middle, box.top + (row + 0.2) * step
    yield middle, box.top - step
    yield middle, box.top + box.height + step - height
    for top in box.top, box.top + box.height - height:
        yield box.left + box.width + gap, top
        yield box.left - width - gap, top
    yield middle, box.top - 2 * step
    yield middle, box.top + box.height + 2 * step - height


def name_angles(azimuths: Sequence[float], degrees: float) -> list[float | None]:
    """Where each bearing's name goes on a compass, if each takes so many degrees.

    A name moves a little aside for those before it, and gets None if that is not enough.
    """
    angles: list[float | None] = []
    taken: list[float] = []
    for azimuth in azimuths:
        tried = ((azimuth + nudge * degrees) % 360 for nudge in (0, 0.25, -0.25, 0.5, -0.5, 0.75, -0.75))
        free = (a for a in tried if all(degrees <= (a - other) % 360 <= 360 - degrees for other in taken))
        angles.append(angle := next(free, None))
        if angle is not None:
            taken.append(angle)
    return angles
