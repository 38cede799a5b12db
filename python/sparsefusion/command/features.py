"""Feature tables: one CSV per view, with a row per event."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ..recordings.channels import listed
from ..recordings.csv_file import COUNTER
from ..recordings.table import Table, read_table
from . import console
from .labels import spelt_alike

LABEL_NAMES = ("label", "labels", "class", "target")
GROUP_NAMES = ("recording", "group")
STAMP_NAMES = ("id", "date", "datetime", "time", "timestamp")


@dataclass(frozen=True)
class View:
    path: Path
    table: Table

    @cached_property
    def _columns(self) -> dict[str, int]:
        """Of two columns with one name, the first."""
        return {name.casefold(): column for column, name in reversed(list(enumerate(self.table.names)))}

    def column_named(self, names: Sequence[str]) -> int | None:
        return next((self._columns[name] for name in map(str.casefold, names) if name in self._columns), None)

    def feature_columns(self, label: int | None) -> list[int]:
        """Numbers, other than the label, the recording and the rows' index or time."""
        table, others = self.table, (label, self.column_named(GROUP_NAMES))
        columns = [c for c, is_numeric in enumerate(table.is_numeric) if is_numeric and c not in others]
        return [column for column in columns if not _marks_rows(table, column)]

    def features(self, columns: Sequence[int]) -> np.ndarray:
        """A row may be empty, as from a dead sensor, but not partly so."""
        with console.concerning(self.path):
            if not columns:
                raise ValueError("holds no features")
            values = self.table.numbers(columns, allow_missing=True)
            missing = np.isnan(values)
            for row, place in np.argwhere(missing & ~missing.all(axis=1, keepdims=True))[:1]:
                raise ValueError(f"{self.table.place(row, columns[place])} has no value")
        return values

    def holds_whole_numbers(self, column: int) -> bool:
        return all(cell.lstrip("-").isdigit() for cell in self.table.text(column) if cell)

    def texts(self, column: int) -> list[str]:
        cells = self.table.text(column)
        if "" in cells:
            raise ValueError(f"{self.path}: {self.table.place(cells.index(''), column)} is empty")
        return spelt_alike(cells)


def _marks_rows(table: Table, column: int) -> bool:
    if COUNTER.match(table.names[column]) or table.names[column].casefold() in STAMP_NAMES:
        return True
    cells = table.cells[0]
    return column == 0 and len(cells) > 4 and cells.dtype.kind in "if" and bool((np.diff(cells) == 1).all())


def read_views(paths: Sequence[Path]) -> list[View]:
    views = []
    for path in paths:
        with console.concerning(path):
            views.append(View(path, read_table(path)))
    if len({len(view.table.cells) for view in views}) > 1:
        counts = listed([f"{view.path.name} has {len(view.table.cells)}" for view in views])
        raise ValueError(f"each table needs one row per event, but {counts}")
    return views


def find_labels(views: Sequence[View], name: str | None) -> tuple[list[str], list[int | None]]:
    """The labels, and each view's column of them, if it has one."""
    columns = [view.column_named([name] if name else LABEL_NAMES) for view in views]
    if all(column is None for column in columns):
        if name:
            raise ValueError(
                f"no table has a column {name!r}; {views[0].path} has {listed(views[0].table.names)}"
            )
        columns = _unnamed_labels(views)
    found = [(view, column) for view, column in zip(views, columns, strict=True) if column is not None]
    labels = found[0][0].texts(found[0][1])
    for view, column in found[1:]:
        for row in np.flatnonzero(np.array(view.texts(column)) != labels)[:1]:
            raise ValueError(
                f"{view.path}: {view.table.place(row, column)} has another label than {found[0][0].path}"
            )
    _require_one_spelling(labels, *found[0])
    return labels, columns


def _require_one_spelling(labels: Sequence[str], view: View, column: int) -> None:
    """A typed "Idle" beside "idle" would become a class of its own. Letters such as A and a may differ."""
    spellings: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if len(plain) > 2 and (first := spellings.setdefault(plain, label)) != label:
            place = view.table.place(labels.index(label), column)
            raise ValueError(
                f"{view.path}: {place} has {label!a} where others have {first!a}; spell them alike"
            )


def _unnamed_labels(views: Sequence[View]) -> list[int | None]:
    """The last column, where it holds words, or else where it holds a few whole numbers in every table."""
    last = [len(view.table.names) - 1 for view in views]
    if not all(view.table.is_numeric[-1] for view in views):
        return [
            None if view.table.is_numeric[-1] else column for view, column in zip(views, last, strict=True)
        ]
    for view, column in zip(views, last, strict=True):
        repeats = 2 * len(set(view.table.text(column))) <= len(view.table.cells)
        if not (repeats and view.holds_whole_numbers(column) and all(view.table.is_numeric)):
            raise ValueError(
                f"{view.path}: it is not clear which column holds the labels; name it with --label"
            )
    return list(last)


def find_groups(views: Sequence[View]) -> list[str]:
    """The recording that each row came from. Without such a column, each row is its own."""
    for view in views:
        if (column := view.column_named(GROUP_NAMES)) is not None:
            return view.texts(column)
    return [f"row {row + 1}" for row in range(len(views[0].table.cells))]
