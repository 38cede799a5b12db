"""Mixing matrices: gathered as they are estimated, and saved as a table."""

import csv
import pickle
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..recordings.recording import numbered
from ..recordings.spreadsheet import as_text


@dataclass(frozen=True)
class Estimate:
    sample: int  # from which it holds
    mixing: np.ndarray  # a row per channel and a column per source
    delays: np.ndarray  # of each channel, in samples
    converged: bool = True
    separated: bool = True  # false if ports carry antennas instead

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Estimate":
        """From a separator's `mixing` message."""
        mixing, delays = np.array(fields["mixing"]), np.array(fields["delays"])
        return cls(fields["sample"], mixing, delays, fields["converged"], fields["separated"])


class EstimateLog:
    """Estimates wait in a scratch file, since only the end of a stream tells how many sources it had."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self.count = 0
        self.unconverged = 0
        self.unseparated = 0
        self.heard = 0  # one more than the highest source that has been live
        self._scratch = scratch

    def add(self, estimate: Estimate) -> None:
        pickle.dump(estimate, self._scratch)
        self.count += 1
        self.unconverged += not estimate.converged
        self.unseparated += not estimate.separated
        self.heard = max(self.heard, 1 + int(np.flatnonzero(estimate.mixing.any(axis=0)).max(initial=-1)))

    def __iter__(self) -> Iterator[Estimate]:
        self._scratch.seek(0)
        return (pickle.load(self._scratch) for _ in range(self.count))

    def save(self, channels: Sequence[str], sources: int, path: Path) -> None:
        names = [as_text(name) for name in channels]
        with path.open("w", newline="", encoding="utf-8") as file:
            table = csv.writer(file)
            table.writerow(["sample", "channel", "delay", *numbered(sources, "source")])
            for estimate in self:
                rows = zip(names, estimate.delays, estimate.mixing[:, :sources].tolist(), strict=True)
                for name, delay, gains in rows:
                    table.writerow([estimate.sample, name, f"{delay:.4g}", *(f"{a:.9g}" for a in gains)])
