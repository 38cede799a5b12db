"""Recordings as tables: a row per sample and a column per channel."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from .channels import find_channels
from .recording import CHUNK_VALUES, MOST_CHANNELS, Array, ReadOptions, Recording
from .spreadsheet import as_text
from .table import Table, read_table

CLOCK = re.compile(r"\W*(elapsed|date|time(stamp)?s?|sec(onds?)?|zeit|temps)(?![a-z])", re.IGNORECASE)
COUNTER = re.compile(
    r"\W*(index|idx|row|frame|sample(s|.?(index|number|no|id))?|unnamed: 0)\W*$", re.IGNORECASE
)
SECONDS = {"s": 1.0, "sec": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
FEWEST_FOR_A_TREND = 8
EVEN_SHARE = 0.8  # of the steps in time; the others may be lost packets or missing cells


def read(path: Path, options: ReadOptions) -> Recording:
    table = read_table(path, most_columns=2 * MOST_CHANNELS)
    every = range(len(table.names))
    axes = [column for column in every if _is_axis(table, column)]
    chosen = [column for column in every if table.is_numeric[column] and column not in axes]
    if options.channels:  # numbers count the channels, as `info` lists them; a name takes any column
        candidates = chosen + [column for column in every if column not in chosen]
        chosen = [
            candidates[i] for i in find_channels(options.channels, [table.names[c] for c in candidates])
        ]
    if not chosen:
        raise ValueError("holds only times or indices, and no channel")
    others = [column for column in every if column not in chosen]
    return Recording(
        "CSV",
        Array(table.numbers(chosen)),
        tuple(table.names[column] for column in chosen),
        partial(_write, table=table, chosen=chosen),
        next(filter(None, (_rate(table, column) for column in axes)), None),
        files=(path,),
        set_aside=tuple(table.names[column] for column in others),
        remarks=table.remarks,
    )


def _is_axis(table: Table, column: int) -> bool:
    """Whether a column tells the time or counts the rows: by its name, or since it never turns back."""
    if CLOCK.match(table.names[column]) or COUNTER.match(table.names[column]):
        return True
    if not table.is_numeric[column] or len(table.cells) < FEWEST_FOR_A_TREND:
        return False
    values = table.numbers([column], allow_missing=True)[:, 0]
    steps = np.diff(values)
    if (values == values.round()).all():  # a counter of few bits wraps around, across most of its range
        steps = steps[np.abs(steps) <= np.ptp(values) / 2]
    never_turns = bool((steps >= 0).all() or (steps <= 0).all())
    return never_turns and np.count_nonzero(steps) >= FEWEST_FOR_A_TREND - 1


def _rate(table: Table, column: int) -> float | None:
    """From a column of times that names its unit, or that can only be seconds."""
    if not table.is_numeric[column] or COUNTER.match(table.names[column]) or len(table.cells) < 2:
        return None
    steps = np.diff(table.numbers([column], allow_missing=True)[:, 0])
    usual = np.median(steps[np.isfinite(steps)]) if np.isfinite(steps).any() else 0
    even = steps[np.abs(steps - usual) <= 0.5 * usual]
    if not usual > 0 or len(even) < EVEN_SHARE * len(steps):
        return None
    step = even.mean()
    units = [SECONDS[word] for word in re.findall(r"[^\W_]+", table.names[column].lower()) if word in SECONDS]
    return float(f"{1 / (step * (units or [1.0])[0]):.6g}") if units or step < 1 else None


def _write(recording: Recording, path: Path, table: Table, chosen: list[int]) -> None:
    """The original table, in its own dialect, with new columns in place of the chosen."""
    rows_match = recording.length == len(table.cells)  # not after tuning or trimming
    others = [column for column in table.cells if rows_match and column not in chosen]
    columns = {(column, 0): (table.names[column], _cells(table, column), "%r") for column in others}
    in_place = len(recording.channels) == len(chosen)
    for place, (name, values) in enumerate(zip(recording.channels, recording.load().T, strict=True)):
        columns[(chosen[place], 0) if in_place else (min(chosen), place)] = name, values, "%.12g"
    names, contents, layouts = zip(*(columns[key] for key in sorted(columns)), strict=True)
    step = CHUNK_VALUES // len(columns)
    with path.open("w", encoding="utf-8") as file:
        if table.has_header:
            print(*_quoted(map(as_text, names), table), sep=table.separator, file=file)
        for start in range(0, recording.length, step):
            texts = (
                _spelt(cells[start : start + step], layout, table)
                for cells, layout in zip(contents, layouts, strict=True)
            )
            print("\n".join(map(table.separator.join, zip(*texts, strict=True))), file=file)


def _cells(table: Table, column: int) -> np.ndarray:
    if table.cells[column].dtype.kind in "iuf":
        return table.cells[column].to_numpy()
    return np.array([as_text(cell) for cell in table.text(column)], object)


def _spelt(cells: np.ndarray, layout: str, table: Table) -> list[str]:
    """Many numbers in one call, which is three times as fast as pandas' writer."""
    if cells.dtype == object:
        return _quoted(cells, table)
    lines = f"{layout}\n" * len(cells) % tuple(cells.tolist())
    numbers = lines.replace("nan", "").replace(".", table.decimal).splitlines()
    return _quoted(numbers, table) if table.decimal == table.separator else numbers


def _quoted(cells: Iterable[str], table: Table) -> list[str]:
    is_special = re.compile(f'[{table.separator}"\r\n]').search
    return ['"' + cell.replace('"', '""') + '"' if is_special(cell) else cell for cell in cells]
