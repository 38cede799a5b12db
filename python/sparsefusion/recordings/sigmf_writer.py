"""Writes SigMF pairs and archives."""

import shutil
import tempfile
from pathlib import Path

import sigmf

from .packed import Encoding, Packed
from .recording import Recording
from .sigmf_metadata import describe


def write(recording: Recording, path: Path) -> None:
    """`path` ends in .sigmf-meta for a pair, and else in an archive's suffix."""
    if path.suffix == ".sigmf-meta":
        _write_pair(recording, path)
        return
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        pair = Path(folder) / "recording.sigmf-meta"
        _write_pair(recording, pair)
        sigmf.fromfile(pair).tofile(path)


def _write_pair(recording: Recording, path: Path) -> None:
    samples, data = recording.samples, path.with_suffix(".sigmf-data")
    if isinstance(samples, Packed) and samples.path:
        _link(samples.path, data)
        encoding = samples.encoding
    else:
        stored = samples.dtype.newbyteorder("<")
        with data.open("wb") as file:
            file.writelines(chunk.astype(stored, copy=False).tobytes() for chunk in recording.chunks())
        component = stored.type().real.dtype.newbyteorder("<")
        encoding = Encoding(component, recording.is_complex, len(recording.channels))
    path.write_text(describe(recording, _datatype(encoding)).dumps() + "\n")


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
