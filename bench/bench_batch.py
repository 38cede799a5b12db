"""Batches of many small recordings, whose time should grow as their number does."""

import tempfile
from pathlib import Path

import numpy as np
from commands import command
from measure import BUILD, table


def batch(count: int) -> tuple[object, ...]:
    rng = np.random.default_rng(0)
    channels = rng.laplace(size=(300, 2)) @ rng.standard_normal((2, 2))
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        for number in range(count):
            np.save(Path(folder, f"{number}.npy"), channels)
        seconds, _, peak = command("separate", folder, "-o", Path(folder, "out"), "--jobs", 1)
    return f"{count:,}", seconds, peak


def run() -> None:
    header = ("Recordings", "Processor s", "Peak MiB")
    table("separate on one folder of recordings, each 2 channels by 300", header, map(batch, (1000, 10_000)))
