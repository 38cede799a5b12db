"""An endless stream in which emitters come, send a few packets and never return."""

from collections.abc import Iterator

import numpy as np

from . import air
from .transmitters import noise, shifted, tuned

RATE = 48_000
FREQUENCY = 433.92e6
POSITIONS = air.ring(5, FREQUENCY)
PACKETS = 2  # from each emitter


def seconds(emitters_per_second: int = 3, seed: int = 0) -> Iterator[np.ndarray]:
    """Each second in turn, with a column per antenna."""
    rng = np.random.default_rng(seed)
    pool = noise(rng, 8 * RATE * len(POSITIONS), -30).reshape(-1, len(POSITIONS))
    while True:
        received = pool[rng.integers(7 * RATE) :][:RATE].copy()
        for _ in range(emitters_per_second):
            response = 0.1 * air.arrival(rng, POSITIONS, FREQUENCY, rng.uniform(0, 360))
            offset = rng.uniform(-0.4, 0.4) * RATE
            for packet in range(PACKETS):
                wave = tuned(rng, shifted(rng, RATE, baud=2400, deviation=1200, bits=48), RATE, offset)
                first = round((packet + rng.uniform(0, 0.7)) / PACKETS * RATE)
                received[first:][: len(wave)] += np.outer(wave, response)
        yield received
