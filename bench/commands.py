"""What the benchmarks of the command share: a meter for processes, and a radio scene."""

import subprocess
import sys
import time

import numpy as np
from gnuradio.sparsefusion.simulation.transmitters import CONTINUOUS, noise

RATE = 2.4e6
KINDS = ("QPSK", "FM", "FSK")

# A child's peak memory starts at its parent's size, so a small process stands between.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def measured(*words: object) -> tuple[float, float, float]:
    """Processor seconds, seconds on the clock, and the peak memory in MiB."""
    line = [sys.executable, "-c", METER, *map(str, words)]
    start = time.perf_counter()
    seconds, peak = map(float, subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout.split())
    return seconds, time.perf_counter() - start, peak / 1024


def command(*words: object) -> tuple[float, float, float]:
    return measured(sys.executable, "-m", "gnuradio.sparsefusion", *words)


def at_antennas(rng: np.random.Generator, count: int, length: int) -> np.ndarray:
    sent = np.array([CONTINUOUS[kind](rng, RATE, length / RATE) for kind in KINDS])
    steering = np.exp(1j * np.outer(np.arange(count), [-1.5, 0.2, 1.8]))
    return (steering @ sent + [noise(rng, length, -20) for _ in range(count)]).astype(np.complex64)
