"""classify, with a model that was learnt from feature tables."""

from argparse import Namespace
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from ..recordings.channels import listed
from . import console
from .events import Column, printer, verdict_columns
from .features import LABEL_NAMES, View, read_views
from .inputs import find_tables


def classify_tables(classifier: Any, arguments: Namespace) -> int:
    model, paths = classifier.model, find_tables(arguments.recordings)
    if len(paths) != len(model.view_sizes):
        tables = console.counted(len(model.view_sizes), "CSV table")
        expected = listed(model.notes.get("view_names") or model.view_sizes)
        raise ValueError(f"{arguments.model} was learnt from features, and takes {tables}: {expected}")
    if arguments.output or arguments.report:
        raise ValueError("--annotate and --report are for recordings, not for feature tables")
    views = read_views(_in_learnt_order(paths, model.notes.get("view_names", [])))
    names, ends = model.notes.get("feature_names", []), accumulate(model.view_sizes)
    label_names = model.notes.get("label_name", LABEL_NAMES)
    features = [
        view.features(_find_columns(view, size, names[end - size : end], label_names))
        for view, size, end in zip(views, model.view_sizes, ends, strict=True)
    ]
    verdicts = classifier.classify(np.hstack(features), threads=arguments.jobs or 0)

    columns = [Column("row", ">6", lambda row: str(row["row"])), *verdict_columns(classifier.labels)]
    print_row = printer(arguments.style, ("row", "label", "score"), columns)
    for row, (label, score) in enumerate(zip(verdicts.labels, verdicts.scores.tolist(), strict=True), 1):
        print_row({"row": row, "label": label, "score": round(score, 4)})
    return 0


def _in_learnt_order(paths: list[Path], view_names: Sequence[str]) -> list[Path]:
    by_name = {path.stem: path for path in paths}
    return [by_name[name] for name in view_names] if sorted(by_name) == sorted(view_names) else paths


def _find_columns(view: View, size: int, names: Sequence[str], label_names: Sequence[str]) -> list[int]:
    """By name, if the model and the table both have names, and else by place."""
    if names and view.table.has_header:
        named = [view.column_named([name]) for name in names]
        if None in named:
            raise ValueError(
                f"{view.path}: has no column {names[named.index(None)]!r}, which the model needs"
            )
        return [column for column in named if column is not None]
    columns = view.feature_columns(view.column_named(label_names))
    ends_in_label = len(columns) == size + 1 and view.holds_whole_numbers(columns[-1])
    if len(columns) != size and not ends_in_label:
        raise ValueError(f"{view.path}: has {len(columns)} features, but the model's view has {size}")
    return columns[:size]
