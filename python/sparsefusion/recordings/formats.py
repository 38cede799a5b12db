"""Which reader a file's name calls for. Each is imported when first needed, with its library."""

import importlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from . import raw
from .channels import find_channels, pair_as_iq
from .damage import reporting_damage
from .joining import join_files
from .recording import MOST_CHANNELS, STANDARD_INPUT, ReadOptions, Recording

ARCHIVES = (".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip")
SIGMF = (".sigmf-meta", ".sigmf-data", ".sigmf-collection")
TABLES = (".csv", ".tsv", ".txt")
READERS = {
    "sigmf_reader": SIGMF + ARCHIVES,
    "wav": (".wav", ".rf64"),
    "edf": (".edf", ".bdf"),
    "csv_file": TABLES,
    "npy": (".npy",),
}


def metadata_of(path: Path) -> Path | None:
    """The .sigmf-meta file beside a file of samples, if it describes that file."""
    if path.suffix == ".sigmf-data":
        return path.with_suffix(".sigmf-meta")
    if path.name.lower().endswith(READERS["sigmf_reader"]) or path == STANDARD_INPUT:
        return None
    for metadata in (path.parent / f"{stem}.sigmf-meta" for stem in (path.name, path.stem)):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            named = json.loads(metadata.read_bytes())["global"].get("core:dataset")
            has_none = named is None and not metadata.with_suffix(".sigmf-data").exists()
            if named == path.name or (has_none and path.suffix in raw.SUFFIXES):
                return metadata
    return None


def reader_name(path: Path, options: ReadOptions) -> str | None:
    if metadata_of(path):
        return "sigmf_reader"
    named = (name for name, suffixes in READERS.items() if path.name.lower().endswith(suffixes))
    is_raw = options.format or raw.format_in_name(path) or path == STANDARD_INPUT
    return next(named, "raw" if is_raw else None)


def reader(path: Path, options: ReadOptions) -> ModuleType:
    name = reader_name(path, options)
    if name is None:
        raise ValueError(
            "its name shows no known format (SigMF, WAV, EDF, BDF, CSV, .npy); "
            f"for raw IQ give --format ({', '.join(raw.COMPONENTS)})"
        )
    return importlib.import_module(f".{name}", __package__)


def result_name(path: Path, options: ReadOptions) -> str:
    """A result keeps the recording's name and format. Raw IQ and collections become SigMF pairs."""
    if path == STANDARD_INPUT:
        return "stdin.sigmf-meta"
    becomes_pair = path.suffix in SIGMF or metadata_of(path) or reader_name(path, options) == "raw"
    return f"{path.stem}.sigmf-meta" if becomes_pair else path.name


def split_name(name: str) -> tuple[str, str]:
    """A file's name before and from its format's suffix."""
    suffix = next((name[-len(s) :] for s in ARCHIVES if name.lower().endswith(s)), Path(name).suffix)
    return name.removesuffix(suffix), suffix


def open_recording(paths: Sequence[Path], options: ReadOptions | None = None) -> Recording:
    """One recording, with the channels of all the files. Raises ValueError or OSError with the cause."""
    options = options or ReadOptions()
    if len(paths) == 1:
        recording = _open_file(paths[0], options)
    else:
        parts = [_open_part(path, replace(options, channels=())) for path in paths]
        recording = _choose(join_files(parts, options.trim), options)
    if len(recording.channels) > MOST_CHANNELS:
        raise ValueError(f"has {len(recording.channels)} channels, and the limit is {MOST_CHANNELS}")
    return recording


def _open_part(path: Path, options: ReadOptions) -> Recording:
    try:
        return _open_file(path, options)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error


def _open_file(path: Path, options: ReadOptions) -> Recording:
    if path != STANDARD_INPUT and path.stat().st_size == 0:
        raise ValueError(
            "the file is empty" if path.is_file() else "is not a file; pipe a stream into - instead"
        )
    # These readers choose their channels themselves, since others may be of another rate or kind.
    chooses = (kind := reader_name(path, options)) in ("edf", "csv_file")
    recording = _read(path, options)
    if options.format and kind != "raw":
        recording = recording.remarking(f"--format does not apply, since the file says {recording.format}")
    if recording.samples.length == 0:
        raise ValueError("holds no samples")
    if options.num_channels not in (None, len(recording.channels)):
        raise ValueError(f"has {len(recording.channels)} channel(s), not the {options.num_channels} given")
    if options.iq:
        recording = pair_as_iq(recording)
    if options.frequency is not None:
        recording = recording.tuned_to(options.frequency)
    recording = replace(recording, rate=options.rate or recording.rate)
    return recording if chooses else _choose(recording, options)


def _read(path: Path, options: ReadOptions) -> Recording:
    module = reader(path, options)
    with reporting_damage():
        return module.read(path, options)


def _choose(recording: Recording, options: ReadOptions) -> Recording:
    return (
        recording.pick(find_channels(options.channels, recording.channels)) if options.channels else recording
    )


def find_recordings(folder: Path, options: ReadOptions) -> list[Path]:
    """The recordings in a folder and below it, each once, without hidden files, notes and mixing matrices."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        found += (path for path in paths if _is_recording(path, options))
    if collections := [path for path in found if path.suffix == ".sigmf-collection"]:
        streams_of = reader(collections[0], options).streams_of
        found = list(set(found).difference(*map(streams_of, collections)))
    return sorted(found)


def _is_recording(path: Path, options: ReadOptions) -> bool:
    if path.name.lower().endswith((".mixing.csv", ".txt", ".md", ".json", ".html", ".png", ".model")):
        return False
    if (metadata := metadata_of(path)) and metadata.exists():
        return False  # its metadata stands for it
    return reader_name(path, options) is not None
