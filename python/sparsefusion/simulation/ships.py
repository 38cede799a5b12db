"""Ships' AIS bursts (ITU-R M.1371) that collide in pairs, and a decoder's audio from them."""

import binascii

import numpy as np
from scipy import ndimage

from . import air
from .transmitters import Rng, noise, tuned

RATE = 192_000
FREQUENCY = 162e6
OFFSET = 25e3  # the second of the two channels
BAUD = 9600
SLOT_BITS = 256
NOISE_DB = -40
FLAG = (0, 1, 1, 1, 1, 1, 1, 0)


def collisions(slots: int = 100, antennas: int = 5, seed: int = 0) -> air.Reception:
    """Two ships send in each of these slots, from anywhere, 15 to 30 dB above the noise in their channel.

    Up to two idle slots follow each. A `message` is the ship's identity, its MMSI.
    """
    rng, positions = np.random.default_rng(seed), air.ring(antennas, FREQUENCY)
    slot = SLOT_BITS * RATE // BAUD
    starts = slot * np.cumsum(rng.integers(1, 4, slots))
    received = noise(rng, (starts[-1] + 2 * slot) * antennas, NOISE_DB).reshape(-1, antennas)
    truth = []
    for ship, slot_start in enumerate(np.repeat(starts, 2).tolist()):
        identity, azimuth = 200_000_000 + ship, rng.uniform(0, 360)
        first = slot_start + int(rng.integers(4 * RATE // BAUD))  # by its distance
        level_db = NOISE_DB + 10 * np.log10(25e3 / RATE) + rng.uniform(15, 30)
        wave = tuned(rng, _gmsk(_frame(rng, identity)), RATE, OFFSET + rng.uniform(-300, 300))
        response = 10 ** (level_db / 20) * air.arrival(rng, positions, FREQUENCY, azimuth)
        received[first:][: len(wave)] += np.outer(wave, response)
        timing = first / RATE, len(wave) / RATE
        truth.append(air.Transmission(ship, "AIS", azimuth, *timing, OFFSET, 16e3, str(identity)))
    return air.Reception(received, RATE, FREQUENCY, positions, truth)


def discriminator(samples: np.ndarray, squelch: float = 0.0) -> np.ndarray:
    """The frequency of centred samples, as 16-bit audio. It is silent under the magnitude `squelch`."""
    is_open = np.minimum(np.abs(samples[1:]), np.abs(samples[:-1])) > squelch
    return (np.angle(samples[1:] * samples[:-1].conj()) * is_open * 10_000).astype("<i2")


def _frame(rng: Rng, identity: int) -> list[int]:
    """A position report in HDLC: training bits, flags, a checksum, and a 0 after any five 1s."""
    report = (1 << 162 | identity << 130).to_bytes(21, "big")[:5] + rng.bytes(16)
    bits = np.unpackbits(np.frombuffer(report, np.uint8), bitorder="little")
    checksum = binascii.crc_hqx(np.packbits(bits).tobytes(), 0xFFFF) ^ 0xFFFF
    stuffed = ("".join(map(str, bits)) + f"{checksum:016b}").replace("11111", "111110")
    return [*(0, 1) * 12, *FLAG, *map(int, stuffed), *FLAG, 0, 1]


def _gmsk(bits: list[int]) -> np.ndarray:
    """NRZI, in which a 0 changes the tone, through a Gaussian filter with a BT of 0.4."""
    per_bit = RATE // BAUD
    tones = np.repeat(np.cumprod(2.0 * np.array(bits) - 1), per_bit)
    smooth = ndimage.gaussian_filter1d(tones, per_bit * np.sqrt(np.log(2)) / (2 * np.pi * 0.4))
    return np.exp(0.5j * np.pi * np.cumsum(smooth) / per_bit)
