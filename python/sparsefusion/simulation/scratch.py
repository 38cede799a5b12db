"""Somewhere for the files that simulations make."""

import atexit
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp


def scratch_file(name: str) -> str:
    """A path for a new file, which goes when Python exits."""
    folder = mkdtemp(prefix="gr-sparsefusion-")
    atexit.register(rmtree, folder, ignore_errors=True)
    return str(Path(folder, name))
