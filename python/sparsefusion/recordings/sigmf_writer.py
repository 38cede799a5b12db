"""Writes SigMF pairs and archives."""

import json
import shutil
import tempfile
from pathlib import Path

from .packed import Encoding, Packed
from .recording import Recording
from .sigmf_container import write_archive
from .sigmf_metadata import describe


def write(recording: Recording, path: Path) -> None:
    """`path` ends in .sigmf-meta for a pair, and else in an archive's suffix."""
    if path.suffix == ".sigmf-meta":
        _write_pair(recording, path)
        return
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        folder = Path(scratch, path.name[: path.name.lower().rindex(".sigmf")])
        folder.mkdir()
        _write_pair(recording, folder / f"{folder.name}.sigmf-meta")
        write_archive(folder, path)


def _write_pair(recording: Recording, path: Path) -> None:
    samples, data = recording.samples, path.with_suffix(".sigmf-data")
    if isinstance(samples, Packed) and samples.path:
        _link(samples.path, data)
        encoding, identity = samples.encoding, samples.identity
    else:
        stored = samples.dtype.newbyteorder("<")
        with data.open("wb") as file:
            file.writelines(chunk.astype(stored, copy=False).tobytes() for chunk in recording.chunks())
        component = stored.type().real.dtype.newbyteorder("<")
        encoding, identity = Encoding(component, recording.is_complex, len(recording.channels)), {}
    metadata = describe(recording, {"core:datatype": _datatype(encoding)} | identity)
    path.write_text(json.dumps(metadata, indent=4) + "\n")


def _link(dataset: Path, name: Path) -> None:
    """Samples that already form a dataset get a second name, and take no more room."""
    try:
        name.hardlink_to(dataset.resolve())
    except OSError:  # another file system, or one without hard links
        shutil.copyfile(dataset, name)


def _datatype(encoding: Encoding) -> str:
    component = encoding.component
    order = {"<": "_le", ">": "_be", "|": ""}[component.str[0]]
    return f"{'c' if encoding.is_complex else 'r'}{component.kind}{8 * component.itemsize}{order}"
