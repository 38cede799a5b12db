"""Mixing matrices: collected from a separator, saved as a table, and applied to rebuild channels."""

import csv
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pmt

from ..recordings.recording import Lazy, Samples, numbered
from ..recordings.spreadsheet import as_text


@dataclass(frozen=True)
class Estimate:
    sample: int  # from which it holds
    mixing: np.ndarray  # a row per channel and a column per source
    delays: np.ndarray  # of each channel, in samples

    @classmethod
    def from_message(cls, message: Any) -> "Estimate":
        fields = pmt.to_python(message)
        return cls(fields["sample"], np.array(fields["mixing"]), np.array(fields["delays"]))


def save_estimates(estimates: Sequence[Estimate], channels: Sequence[str], sources: int, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["sample", "channel", "delay", *numbered(sources, "source")])
        for estimate in estimates:
            for name, delay, row in zip(channels, estimate.delays, estimate.mixing, strict=True):
                table.writerow(
                    [estimate.sample, as_text(name), f"{delay:.4g}", *(f"{a:.9g}" for a in row[:sources])]
                )


def remix(sources: Samples, estimates: Sequence[Estimate], kept: Sequence[int]) -> Samples:
    """The channels as the kept sources alone would have made them, estimate by estimate."""
    starts = [estimate.sample for estimate in estimates]

    def fetch(start: int, count: int) -> np.ndarray:
        first, last = (max(bisect_right(starts, sample), 1) - 1 for sample in (start, start + count - 1))
        stretches = np.split(
            sources.read(start, count)[:, kept], np.array(starts[first + 1 : last + 1], int) - start
        )
        parts = [
            stretch @ estimate.mixing[:, kept].T
            for stretch, estimate in zip(stretches, estimates[first : last + 1], strict=True)
        ]
        return np.vstack(parts).astype(sources.dtype, copy=False)

    return Lazy(sources.dtype, sources.length, fetch)
