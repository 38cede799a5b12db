"""Transponder replies at 1090 MHz: packets of 64 and 120 µs, from all directions, at random times."""

from dataclasses import dataclass

import numpy as np

from . import air
from .transmitters import Rng, noise

RATE = 2_400_000
FREQUENCY = 1090e6
NOISE_DB = -42
FINE = 10  # pulses are drawn at this many times the sample rate, which is 12 points for each
MARGIN = 5  # samples on each side of a reply, for the receiver's filter
PREAMBLE = (1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0)  # half microseconds
PARITY_GENERATOR = 0x1FFF409  # Mode S's cyclic code


@dataclass(frozen=True)
class _Aircraft:
    address: int
    azimuth: float
    offset: float
    response: np.ndarray  # at each antenna, with its level


def sky(
    antennas: int = 5,
    seconds: float = 0.5,
    seed: int = 0,
    positions: np.ndarray | None = None,
    *,
    per_second: int = 3000,
    aircraft: int = 200,
) -> air.Reception:
    """Half of the replies are ADS-B, whose `message` is in hexadecimal. The short ones only interfere.

    Pulses are 14 to 36 dB above the noise, and far aircraft outnumber near ones.
    """
    rng = np.random.default_rng(seed)
    positions = air.ring(antennas, FREQUENCY) if positions is None else np.asarray(positions, float)
    fleet = [_aircraft(rng, positions) for _ in range(aircraft)]
    length = round(seconds * RATE)
    received = noise(rng, length * len(positions), NOISE_DB).reshape(length, -1)
    truth = []
    for first in np.sort(rng.integers(1000, length - 1000, round(per_second * seconds))).tolist():
        number = int(rng.integers(aircraft))
        sender, is_long = fleet[number], rng.random() < 0.5
        message = _identification(rng, sender.address) if is_long else b"\x20" + rng.bytes(6)
        wave = _pulses(rng, message, sender.offset)
        received[first - MARGIN :][: len(wave)] += np.outer(wave, sender.response)
        label, text = ("ADS-B", message.hex()) if is_long else ("Mode S", None)
        timing = first / RATE, (8 + 8 * len(message)) * 1e-6
        truth.append(air.Transmission(number, label, sender.azimuth, *timing, sender.offset, RATE, text))
    return air.Reception(received, RATE, FREQUENCY, positions, truth)


def _aircraft(rng: Rng, positions: np.ndarray) -> _Aircraft:
    azimuth, level = rng.uniform(0, 360), 5 * 10 ** (NOISE_DB / 20) / np.sqrt(rng.uniform(0.006, 1))
    response = level * air.arrival(rng, positions, FREQUENCY, azimuth, rng.uniform(0, 20))
    return _Aircraft(int(rng.integers(1, 1 << 24)), azimuth, rng.normal(0, 60e3), response)


def _identification(rng: Rng, address: int) -> bytes:
    """Downlink format 17 with type code 4, a random call sign, and its parity."""
    body = b"\x8d" + address.to_bytes(3, "big") + b"\x20" + rng.bytes(6)
    remainder = int.from_bytes(body, "big") << 24
    while (excess := remainder.bit_length() - 25) >= 0:
        remainder ^= PARITY_GENERATOR << excess
    return body + remainder.to_bytes(3, "big")


def _pulses(rng: Rng, message: bytes, offset: float) -> np.ndarray:
    """Pulse-position modulation, starting between two samples, as the receiver's filter passes it."""
    bits = np.unpackbits(np.frombuffer(message, np.uint8))
    halves = np.append(PREAMBLE, np.column_stack([bits, 1 - bits]))
    length = len(halves) * 12 // FINE + 2 * MARGIN
    fine = np.zeros(FINE * length, complex)
    fine[FINE * MARGIN + rng.integers(FINE) :][: 12 * len(halves)] = np.repeat(halves, 12)
    fine *= np.exp(2j * np.pi * (offset / RATE / FINE * np.arange(len(fine)) + rng.random()))
    kept = np.fft.ifftshift(np.arange(length) - length // 2)
    return np.fft.ifft(np.fft.fft(fine)[kept]) / FINE
