"""Events in an hour of nothing but a receiver's noise, at 2.4 MS/s."""

import numpy as np
from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation import transmitters
from measure import table
from scipy import signal

RATE, PIECE = 2.4e6, 1 << 20
FADE = 512  # samples from one piece into the next; a sudden join would be a real click
RECEIVERS = {"flat": None, "rolling off": signal.butter(6, 0.75, output="sos").astype(np.float32)}


def false_events(sections: np.ndarray | None, channels: int, seconds: float) -> int:
    """Drawing noise takes longer than scanning it. So each piece is the sum of two stretches of one
    long draw, from random places and at a random phase: a pair that has not been seen before."""
    rng, scanner = np.random.default_rng(0), sparsefusion.BandScanner(RATE, channels)
    pool = transmitters.noise(rng, 8 * PIECE * channels, -30).reshape(-1, channels)
    if sections is not None:
        pool = signal.sosfilt(sections, pool, axis=0)
    angles = np.linspace(0, np.pi / 2, FADE, dtype=np.float32)[:, None]
    count, tail = 0, pool[-FADE:]
    for _ in range(round(seconds * RATE / PIECE)):
        first, second = rng.integers(2 * PIECE), rng.integers(4 * PIECE, 6 * PIECE)
        piece = pool[first:][: PIECE + FADE] * np.complex64(np.exp(2j * np.pi * rng.random()))
        piece += pool[second:][: PIECE + FADE]
        piece[:FADE] = np.sin(angles) * piece[:FADE] + np.cos(angles) * tail
        tail = piece[PIECE:]
        count += len(scanner.feed(piece[:PIECE] + np.float32(0.01)))
    return count + len(scanner.finish())


def run() -> None:
    table(
        "False events in noise, with a spike at 0 Hz",
        ["Receiver", "Antennas", "Minutes", "Events"],
        (
            [name, channels, minutes, false_events(sections, channels, 60 * minutes)]
            for channels, minutes in ((1, 60), (5, 2))
            for name, sections in RECEIVERS.items()
        ),
    )
