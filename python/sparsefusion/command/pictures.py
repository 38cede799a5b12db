"""Spectrograms and confusion matrices, drawn by Matplotlib with no display."""

from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from .console import printable
from .events import UNKNOWN
from .spectrograms import Spectrogram

INK, MUTED = "#1c2330", "#667085"
PALETTE = ("#2f6fde", "#e8590c", "#0f9d76", "#9c4dcc", "#c99700", "#d6336c", "#1098ad", "#74992e")
LARGEST_RANGE_DB = 70

matplotlib.rcParams.update(
    {
        "text.parse_math": False,  # a label may hold dollar signs
        "font.size": 9,
        "axes.edgecolor": "#c5cbd6",
        "axes.labelcolor": MUTED,
        "text.color": INK,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
    }
)


def draw_spectrograms(
    column: Sequence[Any], spectrograms: Sequence[Spectrogram], centre: float = 0.0
) -> None:
    """One on each of the axes, on one scale from the noise floor to the strongest signal."""
    levels = [10 * np.log10(spectrogram.power + 1e-30) for spectrogram in spectrograms]
    peak = max(level.max() for level in levels)
    floor = max(min(np.percentile(level[level > -300], 30) for level in levels), peak - LARGEST_RANGE_DB)
    for axes, spectrogram, level in zip(column, spectrograms, levels, strict=True):
        edges = (centre + np.array([-0.5, 0.5]) * spectrogram.rate) / 1e3 if spectrogram.rate else (-0.5, 0.5)
        extent = (0, spectrogram.duration, *edges)
        axes.imshow(
            level,
            "magma",
            vmin=floor,
            vmax=max(peak, floor + 20),
            origin="lower",
            aspect="auto",
            extent=extent,
        )
        axes.set_ylabel("kHz" if spectrogram.rate else "cycles/sample")
        axes.tick_params(length=2, labelbottom=axes is column[-1])
        axes.spines[:].set_visible(False)
    column[-1].set_xlabel("seconds" if spectrograms[0].rate else "samples")


def spectrogram_figure(spectrograms: Sequence[Spectrogram], centre: float, width: float) -> Figure:
    figure = Figure((width, 0.5 + 1.6 * len(spectrograms)), layout="constrained")
    column = list(figure.subplots(len(spectrograms), squeeze=False)[:, 0])
    draw_spectrograms(column, spectrograms, centre)
    for axes, spectrogram in zip(column, spectrograms, strict=True):
        axes.set_title(printable(spectrogram.name), loc="left", fontsize=9, pad=3)
    return figure


def confusion_figure(labels: Sequence[str], confusion: np.ndarray, title: str) -> Figure:
    names = [printable(label)[:32] for label in labels]
    side = min(2.5 + 0.4 * len(names), 20)
    figure = Figure((max(side + 0.6, 5.5), side), layout="constrained")
    axes = figure.subplots()
    shares = confusion / confusion.sum(axis=1, keepdims=True)
    axes.imshow(shares, "Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(confusion):
        colour = "white" if shares[row, column] > 0.5 else INK
        axes.text(column, row, confusion[row, column], ha="center", va="center", color=colour)
    axes.set_xticks(range(len(names) + 1), [*names, UNKNOWN], rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(length=0, labelcolor=INK)
    axes.set(xlabel="named", ylabel="true label")
    figure.suptitle(title)
    return figure
