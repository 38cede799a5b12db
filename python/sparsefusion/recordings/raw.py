"""Raw IQ, in files named by rtl_433, gqrx or their users, and on standard input."""

import re
import sys
from datetime import datetime, timezone
from pathlib import Path

import numpy as np

from .packed import Encoding, Packed, Pipe
from .recording import STANDARD_INPUT, Capture, ReadOptions, Recording, numbered
from .units import parse_quantity

COMPONENTS = {"cu8": "u1", "cs8": "i1", "cs16": "<i2", "cf32": "<f4"}
SUFFIXES = {f".{name}": name for name in COMPONENTS} | {".cfile": "cf32", ".fc32": "cf32", ".sc16": "cs16"}
GQRX = re.compile(r"gqrx_(\d{8}_\d{6})_(\d+)_(\d+)_fc", re.IGNORECASE)


def format_in_name(path: Path) -> str | None:
    return "cf32" if GQRX.search(path.name) and path.suffix == ".raw" else SUFFIXES.get(path.suffix.lower())


def tuning_in_name(path: Path) -> tuple[float | None, Capture]:
    """The rate, frequency and time in g001_433.92M_250k.cu8 or gqrx_DATE_TIME_FREQUENCY_RATE_fc.raw."""
    if gqrx := GQRX.search(path.name):
        time = datetime.strptime(gqrx[1], "%Y%m%d_%H%M%S").replace(tzinfo=timezone.utc)
        return float(gqrx[3]), Capture(0, float(gqrx[2]), time)

    def last(units: str) -> float | None:
        words = re.findall(rf"(?<![a-z\d.])\d+(?:\.\d+)?(?:{units})(?![a-z\d])", path.stem, re.IGNORECASE)
        return parse_quantity(words[-1]) if words else None

    return last("k|[kMG]?sps"), Capture(0, last("M|[kMG]?Hz"))


def read(path: Path, options: ReadOptions) -> Recording:
    name = options.format or format_in_name(path)
    if name is None:
        raise ValueError(f"raw samples need --format ({', '.join(COMPONENTS)})")
    encoding = Encoding(np.dtype(COMPONENTS[name]), True, options.num_channels or 1)
    is_live = path == STANDARD_INPUT
    samples = Pipe(sys.stdin.fileno(), encoding) if is_live else Packed.from_path(path, encoding)
    rate, capture = tuning_in_name(path)
    files = () if is_live else (path,)
    return Recording(
        f"raw {name}", samples, numbered(encoding.channels), _write, rate, (capture,), files=files
    )


def _write(recording: Recording, path: Path) -> None:
    from .sigmf_writer import write  # reading raw samples needs no SigMF

    write(recording, path)
