"""Somewhere for the files that simulations make."""

import atexit
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp

import numpy as np


def scratch_file(name: str) -> str:
    """A path for a new file, which goes when Python exits."""
    folder = mkdtemp(prefix="gr-sparsefusion-")
    atexit.register(rmtree, folder, ignore_errors=True)
    return str(Path(folder, name))


def interleaved_file(received: np.ndarray) -> str:
    """A column per antenna, saved as interleaved complex floats, as in a cf32_le SigMF dataset."""
    path = scratch_file("array.cf32")
    received.astype(np.complex64, copy=False).tofile(path)
    return path
