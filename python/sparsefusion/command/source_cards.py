"""What the report shows of each real-valued source, so that a user can choose which to remove."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator
from scipy.signal import welch

from ..electrodes import scalp_positions
from ..recordings import Recording
from .preparation import Prepared
from .scalp_maps import scalp_maps
from .whole_fit import Fit

WIDTH, HEIGHT = 1000, 100  # of every plot, in the units of its points
COLUMNS = 500  # of a trace
CLOSE_UP_S, CLOSE_UP_SAMPLES = 5.0, 1000  # the second is for a recording with no rate
TYPICAL_ACTIVITY = 0.9  # this quantile of the close-ups has blinks and beats, but no single accident
SPECTRUM_RANGE_DB = 50
SEGMENT_S, SEGMENT_SAMPLES = 2.0, (64, 2048)  # of Welch's method, and the limits on that
MOST_CHANNELS_DRAWN = 32
LEAST_HEAD_RADIUS, HEAD_MARGIN = 1.15, 1.06


class Plot(NamedTuple):
    points: str  # for an SVG polyline
    ticks: Sequence[tuple[float, str]] = ()  # each one's share of the width, and its text


class Card(NamedTuple):
    share: float  # of a channel's variance, on average
    loudest: str  # the channel in which its share is largest
    gains: list[float]  # each relative to its channel's level, from -1 to 1
    scalp: bytes | None
    spectrum: Plot
    close_up: Plot
    whole: Plot


class Sheet(NamedTuple):
    cards: list[Card]
    electrodes: list[tuple[float, float]]  # on a head of radius 1, with y downwards
    channels: list[tuple[str, Plot, Plot | None]]  # each in close-up, and again without the removed sources
    close_up_ticks: Sequence[tuple[float, str]]


def sheet(recording: Recording, prepared: Prepared, fit: Fit, removed: Sequence[int]) -> Sheet:
    """All of it shows the copy that was fitted, in which no drift or bad stretch hides the signals."""
    sources = fit.sources_of(prepared.samples).T
    spreads = prepared.samples.std(axis=0, dtype=np.float64)[:, np.newaxis]
    loadings = fit.mixing * sources.std(axis=1) / np.where(spreads > 0, spreads, np.inf)
    positions = scalp_positions(recording.channels)
    radius = max([LEAST_HEAD_RADIUS, *(HEAD_MARGIN * np.hypot(*point) for point in positions.values())])
    maps = scalp_maps(list(positions.values()), fit.mixing[list(positions)], radius) if positions else None
    cards = []
    for values, own in zip(sources, loadings.T, strict=True):
        stretch, ticks = _close_up(values, prepared, recording.rate)
        cards.append(
            Card(
                np.mean(own**2),
                recording.channels[np.abs(own).argmax()],
                (own / np.abs(own).max()).tolist(),
                next(maps) if maps else None,
                _spectrum(values, recording.rate),
                Plot(_trace(values[stretch]), ticks),
                Plot(_trace(values)),
            )
        )
    stretch, ticks = _close_up(sources[removed[0] if removed else 0], prepared, recording.rate)
    before = prepared.samples[stretch]
    after = fit.without(before, removed) if removed else None
    channels = [
        (name, Plot(_trace(before[:, n])), None if after is None else Plot(_trace(after[:, n], before[:, n])))
        for n, name in enumerate(recording.channels[:MOST_CHANNELS_DRAWN])
    ]
    return Sheet(cards, [(x / radius, -y / radius) for x, y in positions.values()], channels, ticks)


def _close_up(
    values: np.ndarray, prepared: Prepared, rate: float | None
) -> tuple[slice, list[tuple[float, str]]]:
    """A few seconds in which the source is active, and the times in the recording that they have."""
    lengths = [end - first for first, end in prepared.stretches]
    size = min(
        max(round(CLOSE_UP_S * rate), CLOSE_UP_SAMPLES // 10) if rate else CLOSE_UP_SAMPLES, max(lengths)
    )
    starts = [
        (before + step, first + step)
        for (first, end), before in zip(prepared.stretches, np.cumsum([0, *lengths]), strict=False)
        for step in range(0, end - first - size + 1, size)
    ]
    by_power = sorted(starts, key=lambda start: values[start[0] :][:size].var())
    start, sample = by_power[round(TYPICAL_ACTIVITY * (len(starts) - 1))]
    return slice(start, start + size), _ticks(
        sample / (rate or 1), (sample + size) / (rate or 1), "s" * bool(rate)
    )


def _spectrum(values: np.ndarray, rate: float | None) -> Plot:
    """In dB over a logarithmic frequency, on which rhythms, mains and muscle all have room."""
    size = min(int(np.clip(SEGMENT_S * (rate or np.inf), *SEGMENT_SAMPLES)), len(values))
    frequencies, powers = (column[1:] for column in welch(values, rate or 1, nperseg=size, noverlap=0))
    if len(frequencies) < 2:
        return Plot("")
    low, span = frequencies[0], np.log(frequencies[-1] / frequencies[0])
    levels = 10 * np.log10(np.maximum(powers / (powers.max() or 1), 10 ** (-SPECTRUM_RANGE_DB / 10)))
    marks = [m * 10.0**e for e in range(int(np.log10(low)) - 1, 12) for m in (1, 3)]
    shown = [mark for mark in marks if low <= mark < frequencies[-1] / 1.4]
    texts = [f"{mark / 1000:g}k" if mark >= 1000 else f"{mark:g}" for mark in shown]
    texts[-1:] = [f"{text} Hz" if rate else text for text in texts[-1:]]
    ticks = [(np.log(mark / low) / span, text) for mark, text in zip(shown, texts, strict=True)]
    return Plot(_points(np.log(frequencies / low) / span, 1 + levels / SPECTRUM_RANGE_DB), ticks)


def _trace(values: np.ndarray, scaled_like: np.ndarray | None = None) -> str:
    """If they are many, the least and the greatest of each column, so that no peak is lost."""
    like = values if scaled_like is None else scaled_like
    low, span = float(like.min()), float(np.ptp(like)) or 1.0
    heights = values - values.mean() + like.mean() - low
    if len(values) <= 2 * COLUMNS:
        return _points(np.linspace(0, 1, len(values)), heights / span)
    cuts = np.arange(COLUMNS) * len(values) // COLUMNS
    extremes = np.column_stack([np.minimum.reduceat(heights, cuts), np.maximum.reduceat(heights, cuts)])
    return _points(cuts.repeat(2) / len(values), extremes.ravel() / span)


def _points(across: np.ndarray, up: np.ndarray) -> str:
    return (
        "%.1f,%.0f " * len(up) % tuple(np.column_stack([WIDTH * across, HEIGHT * (1 - up)]).ravel().tolist())
    )


def _ticks(low: float, high: float, unit: str) -> list[tuple[float, str]]:
    marks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)
    shares = (marks - low) / (high - low)
    return [(s, f"{mark:.9g} {unit}") for s, mark in zip(shares, marks, strict=True) if 0 <= s < 0.93]
