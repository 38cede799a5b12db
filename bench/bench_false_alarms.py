"""Events in an hour of nothing but a receiver's noise, at 2.4 MS/s."""

import numpy as np
from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation import transmitters
from measure import table
from scipy import signal

RATE, PIECE = 2.4e6, 1 << 20
RECEIVERS = {"flat": None, "rolling off": signal.butter(6, 0.75, output="sos").astype(np.float32)}


def false_events(sections: np.ndarray | None, channels: int, seconds: float) -> int:
    rng, scanner = np.random.default_rng(0), sparsefusion.BandScanner(RATE, channels)
    state, count = np.zeros((3, 2, channels), np.complex64), 0
    for _ in range(round(seconds * RATE / PIECE)):
        piece = transmitters.noise(rng, PIECE * channels, -30).reshape(PIECE, channels)
        if sections is not None:
            piece, state = signal.sosfilt(sections, piece, axis=0, zi=state)
        count += len(scanner.feed(piece + np.float32(0.01)))
    return count + len(scanner.finish())


def run() -> None:
    table(
        "False events in noise, with a spike at 0 Hz",
        ["Receiver", "Antennas", "Minutes", "Events"],
        (
            [name, channels, minutes, false_events(sections, channels, 60 * minutes)]
            for channels, minutes in ((1, 60), (5, 10))
            for name, sections in RECEIVERS.items()
        ),
    )
