"""Household devices that share a frequency, as an antenna array hears them, and a model of them."""

from functools import cache

import numpy as np
from gnuradio import blocks, gr

from .. import _native
from .scratch import scratch_file
from .transmitters import DEVICES, heard, noise, tuned

RATE = 250_000
NAMES = ("doorbell", "thermometer", "power-meter")
ROUNDS = 3  # in each, every device sends once
TURN_SECONDS = 1.5
NOISE_DB = -45
AMPLITUDE = 0.2


def received(antennas: int, collide: bool = True, rate: float = RATE, seed: int = 0) -> np.ndarray:
    """A column per antenna. The devices send all at once, or in turn."""
    rng = np.random.default_rng(seed)
    turns = 1 if collide else len(NAMES)
    sent = np.zeros((len(NAMES), ROUNDS, turns, round(TURN_SECONDS * rate)), np.complex64)
    for device, name in enumerate(NAMES):
        offset = rng.uniform(-0.02, 0.02) * rate
        for round_ in sent[device]:
            wave = AMPLITUDE * tuned(rng, DEVICES[name](rng, rate), rate, offset)
            round_[device % turns, round(rng.uniform(0.3, 0.35) * rate) :][: len(wave)] = wave
    # The antennas stand in a line, half a wavelength apart.
    bearings = np.radians(np.linspace(-40, 45, len(NAMES)))
    steering = np.exp(1j * np.pi * np.outer(np.sin(bearings), np.arange(antennas))).astype(np.complex64)
    samples = sent.reshape(len(NAMES), -1).T @ steering
    return samples + noise(rng, samples.size, NOISE_DB).reshape(samples.shape)


@cache
def recording_file(antennas: int, collide: bool = True, rate: float = RATE) -> str:
    """A temporary file of `received`: interleaved complex floats, as in a cf32_le SigMF dataset."""
    path = scratch_file("array.cf32")
    received(antennas, collide, rate).tofile(path)
    return path


@cache
def model_file() -> str:
    """A temporary model, learnt from three other transmissions of each device."""
    rng = np.random.default_rng(1)
    model = _native.signal_model(RATE)
    for name in NAMES:
        for take in range(3):
            recording = heard(rng, DEVICES[name](rng, RATE), RATE, snr_db=25)
            model.learn(_native.signal_examples(recording, RATE), name, f"{name} {take}")
    path = scratch_file("household.model")
    _native.Classifier(model).model.save(path)
    return path


class simulated_antennas(gr.hier_block2):
    """Stands in for a radio: plays `received` over and over, at its real speed."""

    def __init__(self, antennas: int = 4, collide: bool = True, sample_rate: float = RATE) -> None:
        if not 1 <= antennas <= 8:
            raise ValueError(f"antennas is {antennas}, but must be from 1 to 8")
        if not 32e3 <= sample_rate <= 500e3:
            raise ValueError(f"sample_rate is {sample_rate}, but must be from 32000 to 500000")
        size = gr.sizeof_gr_complex
        super().__init__(
            "simulated_antennas", gr.io_signature(0, 0, 0), gr.io_signature(antennas, antennas, size)
        )
        player = blocks.file_source(
            antennas * size, recording_file(antennas, collide, sample_rate), repeat=True
        )
        split = blocks.vector_to_streams(size, antennas)
        self.connect(player, blocks.throttle(antennas * size, sample_rate), split)
        for antenna in range(antennas):
            self.connect((split, antenna), (self, antenna))
