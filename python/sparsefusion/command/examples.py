"""Labelled examples for train and evaluate: from folders of recordings, from annotations, or from tables."""

from argparse import Namespace
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import _native
from ..recordings import Annotation, Recording
from . import console
from .events import UNKNOWN
from .inputs import Input, find_inputs, find_tables, options_from
from .labels import spelt_alike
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
        return _from_tables(tables, arguments.label, arguments.group)
    if arguments.group:
        raise ValueError("--group is for tables; each recording is a group already")
    inputs = find_inputs(arguments.examples, arguments)
    if inputs[0].is_live:
        raise ValueError("examples must be files, since standard input has no labels")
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
        """An example holds one transmitter, so the first channel is enough."""
        recording = source.open()
        rate = require_radio(recording)
        self.tuning.decimation(recording)
        if len(recording.channels) > 1:
            recording = recording.pick([0])
        group = _storable(str(source.paths[0].resolve()))  # a save drops its folders
        examples = []
        for label, stretch, band in _labelled_stretches(source, recording):
            chunks = (chunk[:, 0].astype(np.complex64, copy=False) for chunk in recording.chunks(*stretch))
            examples.append(
                Example(label, group, _native.signal_examples(chunks, rate, band or self.tuning.band))
            )
        return rate, examples


def _labelled_stretches(
    source: Input, recording: Recording
) -> Iterator[tuple[str, tuple[int, int], tuple[float, float] | None]]:
    """A label, the first sample and the end of its stretch, and its band."""
    if source.subfolder.parts:
        yield _storable(source.subfolder.parts[0]), (0, recording.length), None
        return
    notes = [note for note in recording.annotations if note.label and not _marks_a_stranger(note)]
    if not notes:
        raise ValueError("has no label: put it in FOLDER/<label>/, or give it annotations with core:label")
    margin = round(MARGIN_S * require_radio(recording))
    seams = [*(capture.sample for capture in recording.captures), recording.length]
    starts = sorted([recording.length, *(note.sample for note in notes)])
    ends = sorted([0, *(note.sample + (note.count or 1) for note in notes)])
    for note in notes:
        if note.sample >= recording.length:
            raise ValueError(
                f"the annotation {note.label!r} starts at sample {note.sample}, after the data ends"
            )
        # As SigMF has it, an annotation with no length lasts to the end of its capture.
        end = note.sample + note.count if note.count else seams[bisect_right(seams, note.sample)]
        # Widened by the margin, but not into another annotation.
        first = max(note.sample - margin, ends[bisect_right(ends, note.sample) - 1])
        last = min(end + margin, starts[bisect_left(starts, min(end, recording.length))])
        yield note.label or "", (first, last), note.band


def _marks_a_stranger(note: Annotation) -> bool:
    return note.label == UNKNOWN and note.fields.get("core:generator") == console.PROGRAM


def _storable(name: str) -> str:
    """A file's name need not be UTF-8, but a model's text is."""
    return name.encode(errors="replace").decode()


def _from_tables(paths: Sequence[Path], label_name: str | None, group_name: str | None) -> Examples:
    from .features import find_groups, find_labels, read_views

    views = read_views(paths)
    labels, label_columns = find_labels(views, label_name)
    groups = find_groups(views, group_name, label_columns)
    taken = list(zip(label_columns, groups.columns, strict=True))
    columns = [view.feature_columns(*own) for view, own in zip(views, taken, strict=True)]
    features = np.hstack([view.features(chosen) for view, chosen in zip(views, columns, strict=True)])
    model = _native.Model([len(chosen) for chosen in columns])
    notes = {"view_names": [_storable(view.path.stem) for view in views]}
    if label_name:
        notes["label_name"] = [label_name]
    names = [
        [view.table.names[column] for column in chosen] for view, chosen in zip(views, columns, strict=True)
    ]
    if all(
        view.table.has_header and len(set(own)) == len(own) for view, own in zip(views, names, strict=True)
    ):
        notes["feature_names"] = [name for own in names for name in own]
    model.notes = notes
    for view, chosen, own in zip(views, columns, taken, strict=True):
        view.say_what_is_set_aside([*chosen, *own], suggest_group=groups.unit == "row")
    rows = zip(labels, groups.names, features[:, np.newaxis], strict=True)
    return Examples(model, [Example(*row) for row in rows], unit=groups.unit)
