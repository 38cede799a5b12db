"""Verdicts as they are printed: JSON, CSV or a table."""

import csv
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..overview.roster import UNKNOWN as UNKNOWN
from ..recordings.spreadsheet import as_text
from .console import printable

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


def printer(style: str | None, names: Sequence[str], columns: Sequence[Column]) -> Callable[[Row], object]:
    """A function that prints one row, as JSON, as CSV or in a table."""
    if style == "json":
        return lambda row: print(json.dumps(row))
    if style == "csv":
        table = csv.writer(sys.stdout)
        table.writerow(names)
        return lambda row: table.writerow([_csv_cell(row[name]) for name in names])
    line = "  ".join(f"{{:{column.layout}}}" for column in columns)
    headings = [line.format(*(column.heading for column in columns))]

    def print_row(row: Row) -> None:
        if headings:
            print(headings.pop().rstrip())
        print(line.format(*[printable(column.cell(row)) for column in columns]).rstrip())

    return print_row


def _csv_cell(value: object) -> object:
    if isinstance(value, list):
        value = "; ".join(value)
    return as_text(value) if isinstance(value, str) else value
