"""Labelled examples for train and evaluate: from folders of recordings, from annotations, or from tables."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import _native
from . import console
from .inputs import Input, find_inputs, find_tables, options_from
from .labels import spelt_alike, storable
from .series import labelled_series, side_by_side
from .stretches import group_of, labelled_stretches
from .tuning import Tuning, require_radio
from .workers import Batch

MARGIN_S = 0.02  # around an annotation, so that the detector hears the noise floor and the whole event


@dataclass(frozen=True)
class Example:
    label: str
    group: str  # the recording
    features: np.ndarray  # row 0 is the event as it was heard; any others only serve for learning


@dataclass(frozen=True)
class Examples:
    empty_model: Any
    all: list[Example]
    status: int = 0  # 1 if a file could not be read
    unheard: int = 0
    unit: str = "recording"  # what a group is

    def classifier(self, examples: Iterable[Example]) -> Any:
        model = copy(self.empty_model)
        for example in examples:
            model.learn(example.features, example.label, example.group)
        return _native.Classifier(model)


def gather(arguments: Namespace) -> Examples:
    if tables := find_tables(arguments.examples):
        return _from_tables(tables, arguments.label, arguments.group, arguments.series)
    if arguments.group:
        raise ValueError("--group is for tables; each recording is a group already")
    inputs = find_inputs(arguments.examples, arguments)
    if inputs[0].is_live:
        raise ValueError("examples must be files, since standard input has no labels")
    if arguments.series:
        return _from_series(inputs, arguments)
    batch = Batch(ExamplesJob(options_from(arguments, Tuning)), inputs, arguments)
    found: list[Example] = []
    rates = []
    for source, (rate, examples) in batch:
        rates.append(rate)
        found += examples
        for label in dict.fromkeys(example.label for example in examples if not len(example.features)):
            console.note(f"{source.name}: no transmission found for {label}")
    labels = spelt_alike([example.label for example in found])
    found = [replace(example, label=label) for example, label in zip(found, labels, strict=True)]
    heard = [example for example in found if len(example.features)]
    if lacking := {example.label for example in found} - {example.label for example in heard}:
        raise ValueError(f"there is no example of {', '.join(sorted(lacking))}")
    if not heard:
        raise console.AlreadyReportedError
    return Examples(_native.signal_model(rates[0]), heard, batch.status, len(found) - len(heard))


@dataclass(frozen=True)
class ExamplesJob:
    tuning: Tuning

    def __call__(self, source: Input) -> tuple[float, list[Example]]:
        recording = source.open()
        if not recording.is_complex:
            raise ValueError("is real-valued; give --series for sensors, or --iq for pairs of I and Q")
        rate = require_radio(recording)
        self.tuning.decimation(recording)
        examples = []
        for stretch in labelled_stretches(source, recording, round(MARGIN_S * rate)):
            chunks = (
                part.astype(np.complex64, copy=False) for part in recording.chunks(stretch.first, stretch.end)
            )
            # An array separates what overlaps, and the annotated source need not be the strongest.
            during = stretch.marked if len(recording.channels) > 1 else None
            features = _native.signal_examples(chunks, rate, stretch.band or self.tuning.band, during)
            examples.append(Example(stretch.label, group_of(source), features))
        return rate, examples


def _from_series(inputs: Sequence[Input], arguments: Namespace) -> Examples:
    batch = Batch(labelled_series, inputs, arguments)
    found = [(source, series) for source, events in batch for series in events]
    if not found:
        raise console.AlreadyReportedError
    first = found[0][1]
    model = _native.series_model(len(first.sensors), first.values.shape[1])
    model.sample_rate, model.notes = first.rate or 0, {"channels": list(first.sensors)}
    examples = []
    for (source, series), label in zip(found, spelt_alike(series.label for _, series in found), strict=True):
        with console.concerning(source.name):
            examples.append(Example(label, group_of(source), series.for_model(first.sensors, first.rate)))
    return Examples(model, examples, batch.status)


def _from_tables(
    paths: Sequence[Path], label_name: str | None, group_name: str | None, are_series: bool
) -> Examples:
    from .features import find_groups, find_labels, read_views

    views = read_views(paths)
    labels, label_columns = find_labels(views, label_name)
    groups = find_groups(views, group_name, label_columns)
    taken = list(zip(label_columns, groups.columns, strict=True))
    columns = [
        view.feature_columns(*own, are_series=are_series) for view, own in zip(views, taken, strict=True)
    ]
    tables = [view.features(chosen, are_series) for view, chosen in zip(views, columns, strict=True)]
    features = side_by_side(tables) if are_series else np.hstack(tables)
    sizes = [len(chosen) for chosen in columns]
    model = _native.series_model(len(sizes), max(sizes)) if are_series else _native.Model(sizes)
    notes = {"view_names": [storable(view.path.stem) for view in views]}
    if label_name:
        notes["label_name"] = [label_name]
    if are_series:  # their columns are not known by name, so these must be
        notes["other_columns"] = [
            view.table.names[c] for view, own in zip(views, taken, strict=True) for c in own if c is not None
        ]
    names = [
        [view.table.names[column] for column in chosen] for view, chosen in zip(views, columns, strict=True)
    ]
    if not are_series and all(
        view.table.has_header and len(set(own)) == len(own) for view, own in zip(views, names, strict=True)
    ):
        notes["feature_names"] = [name for own in names for name in own]
    model.notes = notes
    for view, chosen, own in zip(views, columns, taken, strict=True):
        view.say_what_is_set_aside([*chosen, *own], suggest_group=groups.unit == "row")
    rows = zip(labels, groups.names, features[:, np.newaxis], strict=True)
    return Examples(model, [Example(*row) for row in rows], unit=groups.unit)
