"""The info command."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import _native
from ..recordings import Recording
from ..recordings.channels import listed
from ..recordings.formats import reader_name
from ..recordings.recording import numbered
from ..recordings.units import format_quantity
from . import console
from .inputs import Input, find_inputs

Fact = tuple[str, str]


def run(arguments: Namespace) -> int:
    status = 0
    for source in find_inputs(arguments.files, arguments):
        try:
            facts = list(_describe(source))
        except console.USER_ERRORS as error:
            console.note(console.explain(error, source.name))
            status = 1
        else:
            print(console.printable(source.name))
            console.print_table([("", name, value) for name, value in facts], "<<<")
    return status


def _describe(source: Input) -> Iterator[Fact]:
    path = source.paths[0]
    if reader_name(path, source.options) is None and _may_be_a_model(path):
        return describe_model(_native.open_model(source.name))
    return describe_recording(source.open())


def _may_be_a_model(path: Path) -> bool:
    return path.suffix.lower() not in (".raw", ".bin", ".iq", ".dat")


def describe_recording(recording: Recording) -> Iterator[Fact]:
    count, start = len(recording.channels), recording.captures[0]
    yield "format", f"{recording.format}, {'IQ' if recording.is_complex else 'real'}"
    is_named = recording.channels != numbered(count)
    yield "channels", f"{count}: {listed(recording.channels, 32)}" if is_named else str(count)
    if recording.set_aside:
        yield "set aside", listed(recording.set_aside, 32)
    yield "samples", f"{recording.length:,}"
    yield "rate", format_quantity(recording.rate, "S/s") if recording.rate else "not given"
    if recording.rate:
        yield "duration", f"{recording.length / recording.rate:.6g} s"
    if frequencies := list(dict.fromkeys(c.frequency for c in recording.captures if c.frequency is not None)):
        yield "frequency", listed([format_quantity(frequency, "Hz") for frequency in frequencies])
    if start.time:
        yield "start", start.time.isoformat(" ")
    if gaps := sum(segment.lost != 0 for segment in recording.segments):
        yield "gaps", f"{gaps:,}"
    if recording.geometry:
        yield (
            "antennas",
            listed(["({:.4g}, {:.4g}, {:.4g}) m".format(*point) for point in recording.geometry]),
        )
    if recording.annotations:
        labels = Counter(note.label or "unlabelled" for note in recording.annotations)
        yield "annotations", listed([f"{label} ({count})" for label, count in labels.most_common()])


def describe_model(model: Any) -> Iterator[Fact]:
    recipe, settings = model.recipe, model.settings
    yield (
        "format",
        f"model of {f'{recipe.name} views, version {recipe.version}' if recipe.name else 'own views'}",
    )
    names = model.notes.get("view_names") or numbered(len(model.view_sizes), "view")
    yield (
        "views",
        listed([f"{name} ({size})" for name, size in zip(names, model.view_sizes, strict=False)], 32),
    )
    if model.sample_rate:
        yield "learnt at", format_quantity(model.sample_rate, "S/s")
    yield "examples", f"{len(model):,}"
    # An example without a recording's name counts as one of its own.
    recordings = {
        (label, group or n)
        for n, (label, group) in enumerate(zip(model.example_labels, model.example_groups, strict=False))
    }
    counts = Counter(label for label, _ in recordings)
    yield "labels", listed([f"{label} ({counts[label]})" for label in model.labels], 100) or "none"
    if model.is_series:
        yield "method", "ridge regression on random filters of raw series"
    elif settings and settings.kernel == "mean":
        yield "pursuit", "none; each class's mean is compared"
    elif settings:
        yield (
            "pursuit",
            f"{settings.kernel} kernel, up to {console.counted(settings.sparsity, 'example')} per event",
        )
    yield "strangers", "refused" if model.options.strangers else "given the nearest label"
