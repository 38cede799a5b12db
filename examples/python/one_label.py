"""Three devices send at once. Only the doorbell goes to its decoder, which reads pulse widths."""

import numpy as np
from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation import household

RATE, BITS = household.RATE, 24


def decode(samples: np.ndarray) -> list[str]:
    """A pulse of 900 µs is a 1, and one of 300 µs a 0. Returns each packet's code."""
    envelope = np.convolve(np.abs(samples), np.ones(25), "same")
    edges = np.flatnonzero(np.diff(envelope > envelope.max() / 2, prepend=False, append=False))
    bits = np.diff(edges)[::2] > 600e-6 * RATE
    return [np.packbits(bits[n : n + BITS]).tobytes().hex() for n in range(0, len(bits) - BITS + 1, BITS)]


received = household.received(antennas=4)[: int(household.TURN_SECONDS * RATE)]
print("one antenna:", *decode(received[:, 0]))

replayer = sparsefusion.Replayer(RATE)
for event in sparsefusion.scan(received, RATE, household.model_file()):
    if event.label == "doorbell":
        print("the doorbell:", *decode(replayer.play(event)))
