"""classify, with a model that was learnt from feature tables or raw series."""

from argparse import Namespace
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from ..recordings.channels import listed
from ..recordings.recording import numbered
from . import console
from .events import Column, printer, verdict_columns
from .features import LABEL_NAMES, View, read_views
from .inputs import find_inputs, find_tables
from .series import side_by_side, whole_series
from .workers import Batch


def classify_tables(classifier: Any, arguments: Namespace) -> int:
    if arguments.output or arguments.report:
        raise ValueError("--annotate and --report are for radio recordings, not for tables or series")
    model, paths = classifier.model, find_tables(arguments.recordings)
    if model.is_series and ("channels" in model.notes or not paths):
        return _classify_recordings(classifier, arguments)
    if len(paths) != len(model.view_sizes):
        tables = console.counted(len(model.view_sizes), "CSV table")
        expected = listed(model.notes.get("view_names") or model.view_sizes)
        raise ValueError(f"{arguments.model} was learnt from features, and takes {tables}: {expected}")
    views = read_views(_in_learnt_order(paths, model.notes.get("view_names", [])))
    features = _series(views, model.notes) if model.is_series else _features(views, model)
    verdicts = classifier.classify(features, threads=arguments.jobs or 0, per_view=False)

    columns = [Column("row", ">6", lambda row: str(row["row"])), *verdict_columns(classifier.labels)]
    print_row = printer(arguments.style, ("row", "label", "score"), columns)
    for row, (label, score) in enumerate(zip(verdicts.labels, verdicts.scores.tolist(), strict=True), 1):
        print_row({"row": row, "label": label, "score": round(score, 4)})
    return 0


def _classify_recordings(classifier: Any, arguments: Namespace) -> int:
    """Each file is one event."""
    model, inputs = classifier.model, find_inputs(arguments.recordings, arguments)
    sensors = model.notes.get("channels") or numbered(len(model.view_sizes))
    width = max(len(source.name) for source in inputs)
    columns = [Column("file", f"<{width}", lambda row: row["file"]), *verdict_columns(classifier.labels)]
    print_row, status = printer(arguments.style, ("file", "label", "score"), columns), 0
    for source, series in (batch := Batch(whole_series, inputs, arguments)):
        try:
            verdicts = classifier.classify(series.for_model(sensors, model.sample_rate), per_view=False)
        except ValueError as error:
            console.note(console.explain(error, source.name))
            status = 1
        else:
            print_row(
                {"file": source.name, "label": verdicts.labels[0], "score": round(verdicts.scores[0], 4)}
            )
    return status or batch.status


def _features(views: Sequence[View], model: Any) -> np.ndarray:
    names, ends = model.notes.get("feature_names", []), accumulate(model.view_sizes)
    label_names = model.notes.get("label_name", LABEL_NAMES)
    return np.hstack(
        [
            view.features(_find_columns(view, size, names[end - size : end], label_names))
            for view, size, end in zip(views, model.view_sizes, ends, strict=True)
        ]
    )


def _series(views: Sequence[View], notes: dict[str, list[str]]) -> np.ndarray:
    tables = []
    for view in views:
        others = {*LABEL_NAMES, *(notes.get("other_columns", []) if view.table.has_header else [])}
        columns = view.feature_columns(*(view.column_named([name]) for name in others), are_series=True)
        tables.append(view.features(columns, may_end_early=True))
    return side_by_side(tables)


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
