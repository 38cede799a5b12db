"""The demo's picture: what one antenna hears, beside the sources that come out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

from .pictures import draw_spectrograms
from .spectrograms import Spectrogram

BACKGROUND, BRIGHT, DIM, ACCENT = "#11131c", "#f4f5f8", "#98a2b3", "#fdbf7e"


@dataclass(frozen=True)
class Panel:
    port: int
    label: str
    score: float
    truth: str
    before_db: float
    after_db: float
    spectrogram: Spectrogram


def before_and_after(antenna: Spectrogram, panels: Sequence[Panel], antennas: int) -> Figure:
    figure = Figure((12, 5.4), facecolor=BACKGROUND)
    frame = {"bottom": 0.1, "top": 0.8}
    mixed = figure.add_gridspec(left=0.055, right=0.415, **frame).subplots()
    grid = figure.add_gridspec(
        -(-len(panels) // 2), 2, left=0.47, right=0.98, wspace=0.05, hspace=0.24, **frame
    )
    separated = [figure.add_subplot(grid[place]) for place in range(len(panels))]
    draw_spectrograms([mixed, *separated], [antenna, *(panel.spectrogram for panel in panels)])

    _heading(
        figure, 0.055, "Before", f"{len(panels)} transmitters on one frequency, at one of {antennas} antennas"
    )
    _heading(figure, 0.47, "After", "separated with no calibration, and named from a few examples")
    figure.text(0.4425, 0.45, "\N{RIGHTWARDS ARROW}", color=ACCENT, size=26, ha="center", va="center")
    for axes in mixed, *separated:
        axes.set(ylim=(-70, 70), xlabel="", ylabel="")
        axes.tick_params(colors=DIM, labelbottom=True)
    mixed.set_xlabel("seconds", color=DIM)
    mixed.set_ylabel("kHz from the centre", color=DIM)
    for axes, panel in zip(separated, panels, strict=True):
        _caption(axes, panel)
    return figure


def _heading(figure: Figure, left: float, word: str, line: str) -> None:
    figure.text(left, 0.925, word, color=BRIGHT, size=17, weight="bold")
    figure.text(left, 0.878, line, color=DIM, size=11)


def _caption(axes: Any, panel: Panel) -> None:
    change = f"interference {panel.before_db:+.0f} \N{RIGHTWARDS ARROW} {panel.after_db:+.0f} dB"
    axes.set_title(panel.label, loc="left", color=ACCENT, size=11.5, weight="bold", pad=5)
    axes.set_title(change.replace("-", "\N{MINUS SIGN}"), loc="right", color=DIM, size=9, pad=5)
    axes.set(xticks=[], yticks=[])
