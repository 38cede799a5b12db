"""Household devices that share a frequency, as an antenna array hears them, and a model of them."""

from functools import cache

import numpy as np

from .. import _native
from . import air
from .antennas import Playback, positions_of
from .scratch import interleaved_file, scratch_file
from .transmitters import DEVICES, heard, noise, tuned

RATE = 250_000
NAMES = ("doorbell", "thermometer", "power-meter")
FREQUENCY = 433.92e6
AZIMUTHS = (-40, 2.5, 45)
ROUNDS = 3  # in each, every device sends once
TURN_SECONDS = 1.5
NOISE_DB = -45
AMPLITUDE = 0.2


def received(
    antennas: int,
    collide: bool = True,
    rate: float = RATE,
    seed: int = 0,
    positions: np.ndarray | None = None,
) -> np.ndarray:
    """A column per antenna. The devices send all at once, or in turn.

    The antennas stand in a line, half a wavelength apart, unless `positions` are given.
    """
    rng = np.random.default_rng(seed)
    turns = 1 if collide else len(NAMES)
    sent = np.zeros((len(NAMES), ROUNDS, turns, round(TURN_SECONDS * rate)), np.complex64)
    for device, name in enumerate(NAMES):
        offset = rng.uniform(-0.02, 0.02) * rate
        for round_ in sent[device]:
            wave = AMPLITUDE * tuned(rng, DEVICES[name](rng, rate), rate, offset)
            round_[device % turns, round(rng.uniform(0.3, 0.35) * rate) :][: len(wave)] = wave
    if positions is None:
        positions = np.outer(np.arange(antennas), [0, -air.LIGHT / FREQUENCY / 2, 0])
    steering = np.array([air.steering(positions, FREQUENCY, azimuth) for azimuth in AZIMUTHS], np.complex64)
    samples = sent.reshape(len(NAMES), -1).T @ steering
    return samples + noise(rng, samples.size, NOISE_DB).reshape(samples.shape)


@cache
def recording_file(antennas: int, collide: bool = True, rate: float = RATE) -> str:
    """A temporary file of `received`."""
    return interleaved_file(received(antennas, collide, rate))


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


class simulated_antennas(Playback):
    """Stands in for a radio that hears `received`."""

    def __init__(
        self, antennas: int = 4, collide: bool = True, sample_rate: float = RATE, array: str = ""
    ) -> None:
        if not 32e3 <= sample_rate <= 500e3:
            raise ValueError(f"sample_rate is {sample_rate}, but must be from 32000 to 500000")
        positions = positions_of(array, antennas)
        super().__init__(received(antennas, collide, sample_rate, positions=positions), sample_rate)
