"""Four kinds of transmitter, made by GNU Radio's own modulators, colliding at an antenna array."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gnuradio import analog, blocks, digital, gr

from .transmitters import Rng, noise, tuned, unit_power

RATE = 250_000
ANTENNAS = 5
SECONDS = 1.0
NOISE_DB = -26


def _run(seconds: float, *chain: Any) -> np.ndarray:
    graph, sink = gr.top_block(), blocks.vector_sink_c()
    graph.connect(*chain, blocks.head(gr.sizeof_gr_complex, round(seconds * RATE)), sink)
    graph.run()
    return np.array(sink.data())


def _random_bytes(rng: Rng) -> Any:
    return blocks.vector_source_b(rng.integers(256, size=8192).tolist(), repeat=True)


def _packets(wave: np.ndarray, on: float, off: float) -> np.ndarray:
    return wave * (np.arange(len(wave)) / RATE % (on + off) < on)


def qpsk(rng: Rng, seconds: float) -> np.ndarray:
    modulator = digital.generic_mod(digital.constellation_qpsk().base(), samples_per_symbol=6)
    return unit_power(_run(seconds, _random_bytes(rng), modulator))


def fsk(rng: Rng, seconds: float) -> np.ndarray:
    modulator = digital.gfsk_mod(samples_per_symbol=50, sensitivity=2 * np.pi * 28e3 / RATE, bt=1.0)
    return _packets(_run(seconds, _random_bytes(rng), modulator), on=0.09, off=0.03)


def siren(rng: Rng, seconds: float) -> np.ndarray:
    wail = analog.sig_source_f(RATE, analog.GR_SIN_WAVE, 6, 1, 0, rng.uniform(0, np.pi))
    return _run(seconds, wail, analog.frequency_modulator_fc(2 * np.pi * 36e3 / RATE))


def remote(rng: Rng, seconds: float) -> np.ndarray:
    """On-off keying, in which a pulse's width carries the bit."""
    chips = [chip for bit in rng.integers(2, size=16).tolist() for chip in (1, bit, bit, 0)] + [0] * 30
    keying = digital.chunks_to_symbols_bc([0, 1.4]), blocks.repeat(gr.sizeof_gr_complex, 200)
    return _run(seconds, blocks.vector_source_b(chips, repeat=True), *keying)


@dataclass(frozen=True)
class Transmitter:
    send: Callable[[Rng, float], np.ndarray]
    start: float  # seconds into the collision
    seconds: float


TRANSMITTERS = {
    "FM siren": Transmitter(siren, 0.05, 0.80),
    "QPSK link": Transmitter(qpsk, 0.14, 0.66),
    "FSK meter": Transmitter(fsk, 0.24, 0.69),
    "OOK remote": Transmitter(remote, 0.33, 0.58),
}


@dataclass(frozen=True)
class Collision:
    sent: np.ndarray  # a row per transmitter
    received: np.ndarray  # a row per antenna

    def interference_db(self, streams: np.ndarray) -> np.ndarray:
        """For each stream (row) and transmitter (column), the other transmitters' power over its own."""
        powers = np.full((len(streams), len(self.sent)), 1e-30)
        # Over short stretches, so that leaks whose phases differ cannot cancel.
        for sent, heard in zip(np.hsplit(self.sent, 50), np.hsplit(streams, 50), strict=True):
            gains = np.linalg.lstsq(sent.T, heard.T, rcond=None)[0].T
            powers += np.abs(gains) ** 2 * np.sum(np.abs(sent) ** 2, axis=1)
        return 10 * np.log10((powers.sum(axis=1, keepdims=True) - powers) / powers)


def collide(rng: Rng) -> Collision:
    """All within 3 kHz of one frequency, from four directions, at a line of antennas half a wave apart."""
    sent = np.zeros((len(TRANSMITTERS), round(SECONDS * RATE)), complex)
    for row, transmitter in zip(sent, TRANSMITTERS.values(), strict=True):
        wave = tuned(rng, transmitter.send(rng, transmitter.seconds), RATE, rng.uniform(-3e3, 3e3))
        row[round(transmitter.start * RATE) :][: len(wave)] = wave
    bearings = np.radians(rng.permutation([-50, -15, 15, 50]) + rng.uniform(-5, 5, len(sent)))
    steering = np.exp(1j * np.pi * np.outer(np.arange(ANTENNAS), np.sin(bearings)))
    floor = [noise(rng, sent.shape[1], NOISE_DB) for _ in range(ANTENNAS)]
    return Collision(sent, (steering @ sent + floor).astype(np.complex64))
