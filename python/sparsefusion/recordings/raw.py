"""Raw IQ, in files of rtl_433, gqrx, Universal Radio Hacker or their users, and on standard input."""

import sys
from pathlib import Path

import numpy as np

from . import sigmf_writer
from .file_names import GQRX, tuning_in_name
from .packed import Encoding, Packed, Pipe
from .recording import STANDARD_INPUT, ReadOptions, Recording, Samples, numbered
from .sigmf_container import list_archive

COMPONENTS = {"cu8": "u1", "cs8": "i1", "cu16": "<u2", "cs16": "<i2", "cf32": "<f4"}
SUFFIXES = {f".{name}": name for name in COMPONENTS} | {
    ".cfile": "cf32",
    ".fc32": "cf32",
    ".sc16": "cs16",
    # Universal Radio Hacker counts the bits of I and Q together. Its .coco is a compressed .complex.
    ".complex": "cf32",
    ".coco": "cf32",
    ".complex16u": "cu8",
    ".complex16s": "cs8",
    ".complex32u": "cu16",
    ".complex32s": "cs16",
}


def format_in_name(path: Path) -> str | None:
    return "cf32" if GQRX.search(path.name) and path.suffix == ".raw" else SUFFIXES.get(path.suffix.lower())


def read(path: Path, options: ReadOptions) -> Recording:
    name = options.format or format_in_name(path)
    if name is None:
        raise ValueError(f"raw samples need --format ({', '.join(COMPONENTS)})")
    encoding = Encoding(np.dtype(COMPONENTS[name]), True, options.num_channels or 1)
    rate, capture, doubts = tuning_in_name(path, options)
    return Recording(
        f"raw {name}",
        _samples(path, encoding),
        numbered(encoding.channels),
        sigmf_writer.write,
        rate,
        (capture,),
        files=() if path == STANDARD_INPUT else (path,),
        remarks=doubts,
    )


def _samples(path: Path, encoding: Encoding) -> Samples:
    if path == STANDARD_INPUT:
        return Pipe(sys.stdin.fileno(), encoding)
    if path.suffix.lower() != ".coco":
        return Packed.from_path(path, encoding)
    members = list(list_archive(path).values())
    if len(members) != 1:
        raise ValueError(f"holds {len(members)} files, but a .coco archive has one")
    return Packed(members[0].open(), encoding, [(0, encoding.count_frames(members[0].size))])
