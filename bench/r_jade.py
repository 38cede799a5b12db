"""R's JADE package as a peer, from conda-forge where micromamba is at hand."""

import functools
import shutil
import subprocess
import tempfile

import numpy as np
from measure import BENCH, BUILD

PREFIX = BUILD / "r-jade"


@functools.cache
def _rscript() -> str | None:
    program = PREFIX / "bin" / "Rscript"
    if not program.exists() and shutil.which("micromamba"):
        channel = "--override-channels", "--channel", "conda-forge"
        subprocess.run(["micromamba", "create", "--yes", "--quiet", "--prefix", PREFIX, *channel, "r-jade"])
    return str(program) if program.exists() else None


def r_jade(function: str, values: np.ndarray) -> dict[str, tuple[float, np.ndarray]]:
    """The seconds and the unmixing matrix of "frjd" on matrices or "JADE" on samples; nothing without R."""
    if not (rscript := _rscript()):
        return {}
    count, size = values.shape[:2]
    with tempfile.NamedTemporaryFile() as file:
        values.astype(float).tofile(file.name)
        command = rscript, BENCH / "peers" / "jade.R", function, file.name, str(size), str(count)
        numbers = np.array(subprocess.check_output(command).split(), float)
    return {f"R {function}": (numbers[0], numbers[1:].reshape(size, size))}
