"""Feature tables: one CSV per view, with a row per event."""

import shlex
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
RECORDING_NAMES = ("recording", "group")
PERSON_NAMES = tuple(
    f"{who}{suffix}" for who in ("subject", "patient", "participant") for suffix in ("", "_id", " id", "id")
)
GROUP_NAMES = RECORDING_NAMES + PERSON_NAMES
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

    def feature_columns(self, *taken: int | None, are_series: bool = False) -> list[int]:
        """Numbers, other than those taken, a recording's or subject's, and the rows' index or time."""
        table, others = self.table, {*taken, *(self._columns.get(name) for name in GROUP_NAMES)}
        # The last columns of series are empty but for the longest few.
        counted = [
            own or (are_series and table.cells[c].dtype.kind == "f") for c, own in enumerate(table.is_numeric)
        ]
        columns = [c for c, is_numeric in enumerate(counted) if is_numeric and c not in others]
        return [column for column in columns if not _marks_rows(table, column)]

    def say_what_is_set_aside(self, used: Sequence[int | None], suggest_group: bool) -> None:
        unused = sorted(set(range(len(self.table.names))).difference(used))
        if not unused:
            return
        words = f"{self.path}: set aside {listed([self.table.names[column] for column in unused])}"
        repeating = [c for c in unused if 1 < len(set(self.table.text(c))) <= len(self.table.cells) / 2]
        if suggest_group and repeating:
            name = shlex.quote(self.table.names[repeating[0]])
            words += f"; if rows that share a value belong together, give --group {name}"
        console.note(words)

    def features(self, columns: Sequence[int], may_end_early: bool = False) -> np.ndarray:
        """A row may be empty, as from a dead sensor, but not partly so, unless it is a short series."""
        with console.concerning(self.path):
            if not columns:
                raise ValueError("holds no features")
            values = self.table.numbers(columns, allow_missing=True)
            missing = np.isnan(values)
            ended = np.logical_and.accumulate(missing[:, ::-1], axis=1)[:, ::-1]
            for row, place in np.argwhere(missing & ~(ended if may_end_early else ended[:, :1]))[:1]:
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
        for remark in views[-1].table.remarks:
            console.note(f"{path}: {remark}")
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


@dataclass(frozen=True)
class Groups:
    """The rows that are near copies of each other, such as those of one recording or person."""

    unit: str
    names: list[str]
    columns: list[int | None]  # in each view


def find_groups(views: Sequence[View], name: str | None, label_columns: Sequence[int | None]) -> Groups:
    """Without such a column, each row is its own."""
    columns = [view.column_named([name] if name else GROUP_NAMES) for view in views]
    columns = [None if own == label else own for own, label in zip(columns, label_columns, strict=True)]
    for view, column in zip(views, columns, strict=True):
        if column is None:
            continue
        unit, names = view.table.names[column], view.texts(column)
        if unit.casefold() in RECORDING_NAMES:
            return Groups("recording", names, columns)
        names = [" ".join(text.casefold().split()) for text in names]  # one person, however typed
        numbers = {text: number for number, text in enumerate(dict.fromkeys(names), 1)}
        return Groups(unit, [f"{unit} {numbers[text]}" for text in names], columns)  # a model names nobody
    if name:
        others = listed(views[0].table.names)
        raise ValueError(f"no table has a column {name!r} beside its labels; {views[0].path} has {others}")
    return Groups("row", [f"row {row + 1}" for row in range(len(views[0].table.cells))], columns)
