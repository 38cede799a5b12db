"""Tables of numbers as programs and spreadsheets save them, through pandas.

The first rows tell the layout: the separator, the decimal mark, and where the title and header end.
"""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path

import numpy as np
import pandas as pd

from .summary_rows import count_summary_rows

ROWS_EXAMINED = 400
SEPARATORS = "\t;|, "  # a comma may be a decimal mark and a space may be padding, so they come last
NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf|nan)", re.IGNORECASE)
MISSING = ["", "nan", "NaN", "NAN", "NA", "N/A", "n/a", "#N/A", "null", "NULL"]

Row = list[str]


@dataclass(frozen=True)
class Table:
    """Cells with columns numbered from 0, and each row's line number as its index."""

    cells: pd.DataFrame
    names: tuple[str, ...]
    has_header: bool
    is_numeric: tuple[bool, ...]
    separator: str
    decimal: str
    remarks: tuple[str, ...] = ()  # what was left out, for the user

    def numbers(self, columns: Sequence[int], allow_missing: bool = False) -> np.ndarray:
        values = np.empty((len(self.cells), len(columns)), order="F")
        for place, column in enumerate(columns):
            values[:, place] = self._column_numbers(column).to_numpy()
            bad = np.isinf(values[:, place]) if allow_missing else ~np.isfinite(values[:, place])
            if bad.any():
                raise ValueError(f"{self.place(bad.argmax(), column)} has no finite value")
        return values

    def text(self, column: int) -> list[str]:
        cells = self.cells[column]
        return ["" if is_empty else _plain(cell) for cell, is_empty in zip(cells, cells.isna(), strict=True)]

    def place(self, row: int | np.integer, column: int) -> str:
        return f"line {self.cells.index[row]}, column {self.names[column]!r},"

    def _column_numbers(self, column: int) -> pd.Series:
        cells = self.cells[column]
        if cells.dtype.kind in "iuf":
            return cells
        text = cells.astype(str).str.strip()
        swapped = text.str.translate(str.maketrans(",.", ".,")) if self.decimal == "," else text
        values = pd.to_numeric(swapped, errors="coerce")
        wrong = (values.isna() & cells.notna() & ~text.isin(MISSING)).to_numpy()
        if wrong.any():
            raise ValueError(
                f"{self.place(wrong.argmax(), column)} holds {text.iloc[wrong.argmax()]!r}, "
                f"which is not a plain number such as -1234{self.decimal}5"
            )
        return values


def _column_letters(place: int) -> str:
    """What a spreadsheet calls a column that has no name."""
    return (_column_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def _plain(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()


def read_table(path: Path, most_columns: int = 100_000) -> Table:
    with _explaining_errors():
        with path.open(encoding="utf-8-sig") as file:
            lines = list(islice(file, ROWS_EXAMINED))
        separator = _find_separator(lines)
        rows = _split(lines, separator)
        if (widest := max(map(len, rows.values()), default=0)) > most_columns:
            raise ValueError(f"has {widest:,} columns, and the limit is {most_columns:,}; is it transposed?")
        width, is_numeric = _find_columns(rows)
        header, first_line = _find_start(rows, is_numeric)
        decimal = _find_decimal([row for line, row in rows.items() if line >= first_line], is_numeric)
        width = max(width, len(header))
        cells = _read_cells(path, separator, decimal, first_line, width)
        summary = cells.index[len(cells) - count_summary_rows(cells, decimal) :]
        if len(summary):  # read again, since their words have turned columns of numbers into text
            cells = _read_cells(path, separator, decimal, first_line, width, summary[0] - first_line)
    names = [*header, *[""] * width]
    used = np.flatnonzero(cells.notna().any()).tolist()
    return Table(
        cells[used].set_axis(range(len(used)), axis=1),
        tuple(names[column] or _column_letters(place) for place, column in enumerate(used)),
        bool(header),
        tuple(column < len(is_numeric) and is_numeric[column] for column in used),
        separator,
        decimal,
        tuple(f"line {line} sums up the rows above it, and is left out" for line in summary),
    )


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            yield
    except UnicodeDecodeError as error:
        raise ValueError("is not UTF-8 text; save it as CSV UTF-8") from error
    except (pd.errors.ParserError, pd.errors.ParserWarning, csv.Error) as error:
        raise ValueError(
            f"its rows do not form a table: {str(error).split('C error: ')[-1].strip()}"
        ) from error


def _split(lines: Sequence[str], separator: str) -> dict[int, Row]:
    """The rows that are not empty, by line number."""
    if separator == " ":
        lines = [line.strip() for line in lines]
    reader = csv.reader(
        (line.lstrip("#%").lstrip(" ") for line in lines), delimiter=separator, skipinitialspace=True
    )
    rows, line = {}, 1
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            rows[line] = cells
        line = reader.line_num + 1
    return rows


def _body(rows: dict[int, Row]) -> list[Row]:
    """Rows that are surely past the title and the header."""
    return list(rows.values())[len(rows) // 2 :]


def _find_separator(lines: Sequence[str]) -> str:
    text = "".join(lines)
    for separator in (sign for sign in SEPARATORS if sign in text):
        body = _body(_split(lines, separator))
        split = [row for row in body if len(row) > 1 and any(map(NUMBER.fullmatch, row))]
        if 2 * len(split) > len(body):
            return separator
    return ","


def _find_columns(rows: dict[int, Row]) -> tuple[int, list[bool]]:
    """The table's width, and for each column whether it holds numbers, however they are spelt."""
    body = _body(rows)
    width = Counter(map(len, body)).most_common(1)[0][0] if body else 0
    columns = [[row[c] for row in body if c < len(row) and row[c] not in MISSING] for c in range(width)]
    is_numeric = [2 * sum(map(_looks_numeric, column)) > len(column) for column in columns]
    if not any(is_numeric):
        raise ValueError("holds no column of numbers")
    return width, is_numeric


def _looks_numeric(cell: str) -> bool:
    """Also 1,234.5 and 12 µV, whose columns must be refused rather than set aside as text."""
    if NUMBER.fullmatch(cell):
        return True
    is_date = re.match(r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d+:\d\d|\d\d?[- ][a-z]{3}[- ]\d", cell, re.IGNORECASE)
    spelt = re.fullmatch(r"[-+\N{MINUS SIGN}($€£' ]*[\d.,][\d.,'\s]*(\s\S{1,4}|[-%)$€£])?", cell)
    return bool(spelt and not is_date)


def _find_start(rows: dict[int, Row], is_numeric: list[bool]) -> tuple[Row, int]:
    """The header, if there is one, and the line on which the values start."""
    numeric = [column for column, holds_numbers in enumerate(is_numeric) if holds_numbers]
    header: Row = []
    for line, row in rows.items():
        cells = [row[column] for column in numeric if column < len(row) and row[column]]
        if 2 * len(cells) <= len(numeric) and not (header and all(map(_looks_numeric, cells)) and cells):
            header = []  # what went before was a title too
        elif not (_is_header(cells, bool(header)) or (not header and _counts_columns(row, _body(rows)))):
            return header, line
        elif len(set(row) - {""}) > len(set(header) - {""}):  # not a row of units below the names
            header = row
    raise ValueError("holds no rows of numbers")


def _is_header(cells: Row, follows_header: bool) -> bool:
    words = [cell for cell in cells if not _looks_numeric(cell) and cell not in MISSING]
    if len(words) == len(cells):
        return True
    if follows_header:
        return False
    return bool(words) and all(cell.isdigit() for cell in cells if cell not in words)  # time,1,2,3


def _counts_columns(row: Row, body: Sequence[Row]) -> bool:
    """Whether a row is pandas' header 0,1,2..., perhaps before a label's, and can hardly be values."""
    cells = [cell for cell in row if cell]
    counted = next((place for place, cell in enumerate(cells) if cell != str(place)), len(cells))
    if not any(NUMBER.fullmatch(cell) and not cell.lstrip("-").isdigit() for other in body for cell in other):
        return counted >= max(5, len(cells) - 1)
    return counted == len(cells) > 1 or counted == len(cells) - 1 > 2


def _find_decimal(rows: Sequence[Row], is_numeric: list[bool]) -> str:
    cells = [cell for row in rows for cell in compress(row, is_numeric)]

    def numbers_with(mark: str) -> list[str]:
        return [cell for cell in cells if mark in cell and NUMBER.fullmatch(cell)]

    with_comma = numbers_with(",")
    if not with_comma or len(with_comma) <= len(numbers_with(".")):
        return "."
    if all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) for cell in with_comma):
        raise ValueError(
            f"{with_comma[0]!r} may have a decimal comma or a thousands mark; save numbers as 1234.5"
        )
    return ","


def _read_cells(
    path: Path, separator: str, decimal: str, first_line: int, width: int, rows: int | None = None
) -> pd.DataFrame:
    with path.open(encoding="utf-8-sig") as file:
        for _ in range(first_line - 1):
            file.readline()
        cells = pd.read_csv(
            file,
            sep=r"\s+" if separator == " " else separator,
            decimal=decimal,
            names=range(width + 1),  # one to spare, which shows the rows that are too long
            nrows=rows,
            index_col=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],  # so that a row of NaN is not dropped with the empty ones
            low_memory=False,
        )
    cells.index += first_line
    if (too_long := cells[width].notna()).any():
        raise ValueError(f"line {too_long.idxmax()} has more than the {width} values of the other rows")
    return cells.dropna(how="all")
