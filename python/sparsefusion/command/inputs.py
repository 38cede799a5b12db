"""The recordings that a command line names."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

from ..recordings import ReadOptions, Recording, find_recordings, open_recording
from ..recordings.formats import ARCHIVES, TABLES, metadata_of
from ..recordings.recording import STANDARD_INPUT
from . import console

Options = TypeVar("Options")
MOST_IN_A_REPORT = 500
MAY_BE_COLLECTIONS = (".sigmf-collection", *ARCHIVES)


@dataclass(frozen=True)
class Input:
    """A recording that is not open yet, and can be sent to another process or machine."""

    name: str  # as the user gave it
    paths: tuple[Path, ...]
    options: ReadOptions
    subfolder: Path = Path()  # below the folder that the user gave

    @property
    def is_live(self) -> bool:
        return STANDARD_INPUT in self.paths

    def open(self) -> Recording:
        recording = open_recording(self.paths, self.options)
        for remark in recording.remarks:
            self.note(remark)
        return recording

    def note(self, text: str) -> None:
        console.note(f"{self.name}: {text}")


def options_from(arguments: Namespace, kind: type[Options]) -> Options:
    """A dataclass filled from the arguments that are named as its fields are."""
    schema: Any = kind
    return kind(**{field.name: getattr(arguments, field.name) for field in fields(schema)})


def find_inputs(names: Sequence[str], arguments: Namespace) -> list[Input]:
    options = options_from(arguments, ReadOptions)
    # A wildcard names both files of a SigMF pair.
    unique: dict[Path, Input] = {}
    outputs = [path.resolve() for key in ("output", "save") if (path := getattr(arguments, key, None))]
    for name in names:
        for found in _expand(name, options, outputs):
            unique.setdefault(metadata_of(found.paths[0]) or found.paths[0], found)
    inputs = list(unique.values())
    if len(inputs) > 1 and any(found.is_live for found in inputs):
        raise ValueError("standard input (-) cannot be used together with files")
    if getattr(arguments, "join", False):
        return [Input(inputs[0].name, tuple(found.paths[0] for found in inputs), options)]
    if options.trim and not any(found.paths[0].name.lower().endswith(MAY_BE_COLLECTIONS) for found in inputs):
        console.note("--trim does not apply, since no files are joined")
    return inputs


def _expand(name: str, options: ReadOptions, outputs: Sequence[Path]) -> Iterator[Input]:
    given = Path(name)
    if name == "-":
        yield Input(name, (STANDARD_INPUT,), options)
    elif not given.is_dir():
        yield Input(name, (given.absolute(),), options)
    elif paths := [p for p in find_recordings(given, options) if not _is_result(p, given, outputs)]:
        yield from (Input(str(p), (p.absolute(),), options, p.parent.relative_to(given)) for p in paths)
    else:
        raise ValueError(f"{name}: the folder holds no recordings")


def _is_result(path: Path, folder: Path, outputs: Sequence[Path]) -> bool:
    """Whether it lies in an output folder below the input folder, as after `separate . -o sources`."""
    return any(
        path.resolve().is_relative_to(out) and not folder.resolve().is_relative_to(out) for out in outputs
    )


def find_tables(names: Sequence[str]) -> list[Path]:
    """Feature tables, if the names are nothing else: CSV files, or one folder of them. Else none."""
    paths = [Path(name) for name in names]
    if len(paths) == 1 and paths[0].is_dir():
        folder, paths = paths[0], find_recordings(paths[0], ReadOptions())
        if any(path.parent != folder for path in paths):
            return []
    return paths if all(path.suffix.lower() in TABLES for path in paths) else []


def wants_report(arguments: Namespace, inputs: Sequence[Input]) -> bool:
    if arguments.report and inputs[0].is_live:
        raise ValueError("--report needs files, not standard input")
    if arguments.report and len(inputs) > MOST_IN_A_REPORT:
        raise ValueError(f"--report takes up to {MOST_IN_A_REPORT} recordings, not {len(inputs):,}")
    return arguments.report is not None
