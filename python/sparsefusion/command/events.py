"""Named events, and the forms in which they are printed and saved."""

import csv
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime, timezone
from typing import Any

from ..recordings import Annotation
from ..recordings.spreadsheet import as_text
from .console import PROGRAM, printable

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Event:
    source: int
    start: float  # seconds
    duration: float
    offset: float  # Hz from the recording's centre
    bandwidth: float
    label: str | None  # None for a stranger
    score: float
    level: float  # dB
    frequency: float | None  # on the air, if the recording tells
    time: str | None

    @classmethod
    def from_verdict(cls, verdict: Mapping[str, Any], centre: float) -> "Event":
        """`centre` is that of the classified channel, within the recording."""
        frequency, time = verdict.get("frequency"), verdict.get("time")
        return cls(
            verdict["source"],
            round(verdict["start"], 9),
            round(verdict["duration"], 9),
            round(verdict["offset"] + centre, 1),
            round(verdict["bandwidth"], 1),
            verdict["label"],
            round(verdict["score"], 4),
            round(verdict["level"], 1),
            None if frequency is None else round(frequency, 1),
            None if time is None else f"{datetime.fromtimestamp(time, timezone.utc):%Y-%m-%dT%H:%M:%S.%fZ}",
        )

    @property
    def name(self) -> str:
        return UNKNOWN if self.label is None else self.label

    def annotation(self, rate: float) -> Annotation:
        band = (self.offset - self.bandwidth / 2, self.offset + self.bandwidth / 2)
        notes = {"core:comment": f"source {self.source}, score {self.score:.2f}", "core:generator": PROGRAM}
        return Annotation(
            round(self.start * rate), max(1, round(self.duration * rate)), self.name, band, notes
        )


EVENT_FIELDS = ("file", *(field.name for field in fields(Event)))

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Column:
    """Of a table that is printed row by row, so that its width is fixed beforehand."""

    heading: str
    layout: str
    cell: Callable[[Row], str]


def verdict_columns(labels: Sequence[str]) -> list[Column]:
    width = max(len(printable(label)) for label in (*labels, UNKNOWN))
    return [
        Column("label", f"<{width}", lambda row: UNKNOWN if row["label"] is None else row["label"]),
        Column("score", ">5", lambda row: f"{row['score']:.2f}"),
    ]


def event_columns(labels: Sequence[str]) -> list[Column]:
    return [
        Column("source", ">6", lambda row: str(row["source"])),
        Column("start s", ">9", lambda row: f"{row['start']:.3f}"),
        Column("duration s", ">10", lambda row: f"{row['duration']:.3f}"),
        Column("offset kHz", ">10", lambda row: f"{row['offset'] / 1e3:+.1f}"),
        *verdict_columns(labels),
        Column("file", "", lambda row: row["file"]),
    ]


def printer(style: str | None, names: Sequence[str], columns: Sequence[Column]) -> Callable[[Row], None]:
    """A function that prints one row, as JSON, as CSV or in a table."""
    if style == "json":
        return lambda row: print(json.dumps(row))
    if style == "csv":
        table = csv.DictWriter(sys.stdout, names)
        table.writeheader()
        return lambda row: table.writerow(
            {k: as_text(v) if isinstance(v, str) else v for k, v in row.items()}
        )
    lines = [[column.heading for column in columns]]

    def print_row(row: Row) -> None:
        lines.append([printable(column.cell(row)) for column in columns])
        for cells in lines:
            print(
                "  ".join(
                    format(cell, column.layout) for cell, column in zip(cells, columns, strict=True)
                ).rstrip()
            )
        lines.clear()

    return print_row
