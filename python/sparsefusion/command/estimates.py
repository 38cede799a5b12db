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

KEEP_EVERY = 64  # of a steady stream's estimates; reading one costs more than making it


@dataclass(frozen=True)
class Estimate:
    sample: int  # from which it holds
    mixing: np.ndarray  # a row per channel and a column per source
    delays: np.ndarray  # of each channel, in samples


class EstimateLog:
    """Keeps the first and last of a separator's estimates, each change of ports, and some between."""

    def __init__(self, keep_all: bool) -> None:
        self._period = 1 if keep_all else KEEP_EVERY
        self._kept: list[Estimate] = []
        self._skipped = 0
        self._latest = None
        self._ports = pmt.PMT_NIL
        self._ports_key = pmt.intern("ports")

    def receive(self, message: Any) -> None:
        ports = pmt.dict_ref(message, self._ports_key, pmt.PMT_NIL)
        self._latest = message
        self._skipped += 1
        if self._skipped >= self._period or not pmt.equal(ports, self._ports):
            self._ports = ports
            self._keep_latest()

    def close(self) -> list[Estimate]:
        if self._skipped:
            self._keep_latest()
        return self._kept

    def _keep_latest(self) -> None:
        fields = pmt.to_python(self._latest)
        self._kept.append(Estimate(fields["sample"], np.array(fields["mixing"]), np.array(fields["delays"])))
        self._skipped = 0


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
