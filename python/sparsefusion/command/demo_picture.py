"""The demo's picture: the waterfall with every transmission boxed and named, beside the bearings."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ..overview.look import BACKGROUND, BRIGHT, DIM, RULE, SHADES, SURFACE
from .band_map import BandMap

LETTER_WIDTH, TAG_HEIGHT = 0.0085, 0.036  # as shares of the waterfall
SPOKE_LETTER = 0.034  # as a share of the compass's radius


def band_picture(band: BandMap, antennas: int) -> Figure:
    figure = Figure((13, 6.2), facecolor=BACKGROUND)
    _draw_waterfall(figure.add_axes((0.045, 0.065, 0.56, 0.78)), band)
    _draw_compass(figure.add_axes((0.648, 0.085, 0.32, 0.72), polar=True), band)
    found = f"{len(band.emitters)} emitters"
    _heading(
        figure,
        0.045,
        f"{found}, {antennas} antennas",
        "separated with no knowledge of their waveforms, and named from a few examples",
    )
    _heading(figure, 0.645, "Bearings", "also where several share a frequency")
    return figure


def _heading(figure: Figure, left: float, words: str, line: str) -> None:
    figure.text(left, 0.93, words, color=BRIGHT, size=17, weight="bold")
    figure.text(left, 0.885, line, color=DIM, size=11)


def _draw_waterfall(axes: Any, band: BandMap) -> None:
    axes.imshow(SHADES[band.shades], aspect="auto", extent=(0, 1, band.shaded_share, 0))
    for box in band.boxes:
        axes.add_patch(Rectangle(box.place[:2], *box.place[2:], fill=False, edgecolor=box.emitter.colour))
    for box, name, tag in band.tags(LETTER_WIDTH, TAG_HEIGHT):
        axes.add_patch(Rectangle(tag[:2], *tag[2:], facecolor=box.emitter.colour, zorder=3))
        middle = tag.left + tag.width / 2, tag.top + tag.height / 2
        axes.text(*middle, name, color=BACKGROUND, size=8, ha="center", va="center_baseline", zorder=4)
    axes.set_xticks(*zip(*band.frequency_ticks(), strict=True))
    axes.set_yticks(*zip(*band.time_ticks(), strict=True))
    axes.set(xlim=(0, 1), ylim=(1, 0), facecolor=BACKGROUND)
    axes.tick_params(colors=DIM, length=2, labelsize=9)
    axes.spines[:].set_color(RULE)


def _draw_compass(axes: Any, band: BandMap) -> None:
    for emitter, azimuth, name, at in band.spokes():
        angle, colour = np.radians(azimuth), emitter.colour
        axes.plot([angle, angle], [0, 0.9 - SPOKE_LETTER * len(name)], color=colour, linewidth=0.9, alpha=0.5)
        axes.plot(angle, 1, "o", color=colour, markersize=6, clip_on=False, zorder=5)
        side, turn = ("right", 90 - at) if at <= 180 else ("left", 270 - at)
        axes.text(
            np.radians(at),
            0.95,
            name,
            color=colour,
            size=9,
            ha=side,
            va="center",
            rotation=turn,
            rotation_mode="anchor",
        )
    axes.set(theta_zero_location="N", theta_direction=-1, ylim=(0, 1), yticks=[], facecolor=SURFACE)
    axes.set_thetagrids(range(0, 360, 30))
    axes.grid(False)
    axes.tick_params(colors=DIM, labelsize=9)
    axes.spines[:].set_color(RULE)
