"""Simulated transmitters to detect and name: household devices, and continuous modulations.

Each call sends another message. Waves are at 0 Hz, with a power of 1 while they are on.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

Rng = np.random.Generator
Runs = list[tuple[complex, float]]  # a value, and the microseconds for which it lasts


def sampled(runs: Runs, rate: float) -> np.ndarray:
    values, lengths = zip(*runs, strict=True)
    edges = np.round(np.cumsum([0, *lengths]) * rate / 1e6).astype(int)
    return np.repeat(values, np.diff(edges))


def keyed(
    rng: Rng, rate: float, *, symbols: Sequence[Runs], bits: int, repeats: int, pause: float, sync: Runs
) -> np.ndarray:
    """On-off keying: a packet of `bits` symbols after `sync`, sent `repeats` times."""
    packet = [*sync, *(run for bit in rng.integers(len(symbols), size=bits) for run in symbols[bit])]
    runs = ([*packet, (0, pause)] * repeats)[:-1]
    clock = rng.uniform(0.99, 1.01)
    return np.trim_zeros(sampled(runs, rate * clock)).astype(complex)


def shifted(
    rng: Rng, rate: float, *, baud: float, deviation: float, bits: int, repeats: int = 1, pause: float = 0
) -> np.ndarray:
    """Frequency-shift keying, with a preamble of alternating bits."""
    message = [*[1, -1] * 16, *rng.choice([1, -1], bits)]
    tones = sampled([(bit, 1e6 / baud) for bit in message], rate)
    packet = np.exp(2j * np.pi * deviation / rate * np.cumsum(tones))
    silence = np.zeros(round(pause * rate / 1e6))
    return np.concatenate([packet, *[silence, packet] * (repeats - 1)])


def by_width(short: float, long: float) -> list[Runs]:
    return [[(1, short), (0, long)], [(1, long), (0, short)]]


def by_distance(pulse: float, short: float, long: float) -> list[Runs]:
    return [[(1, pulse), (0, short)], [(1, pulse), (0, long)]]


def manchester(half: float) -> list[Runs]:
    return [[(1, half), (0, half)], [(0, half), (1, half)]]


DEVICES: dict[str, Callable[[Rng, float], np.ndarray]] = {
    "doorbell": partial(keyed, symbols=by_width(300, 900), bits=24, repeats=6, pause=9e3, sync=[]),
    "thermometer": partial(
        keyed, symbols=by_distance(700, 1500, 3000), bits=36, repeats=3, pause=5e3, sync=[]
    ),
    "rain-gauge": partial(
        keyed, symbols=manchester(490), bits=96, repeats=2, pause=20e3, sync=[(1, 490), (0, 490)] * 16
    ),
    "door-contact": partial(
        keyed, symbols=manchester(140), bits=64, repeats=1, pause=0, sync=[(1, 1500), (0, 500)]
    ),
    "car-key": partial(
        keyed, symbols=by_width(650, 1300), bits=40, repeats=3, pause=15e3, sync=[(1, 4000), (0, 2000)]
    ),
    "light-switch": partial(
        keyed, symbols=by_distance(250, 300, 1300), bits=64, repeats=4, pause=10e3, sync=[(1, 250), (0, 2700)]
    ),
    "tyre-sensor": partial(shifted, baud=19200, deviation=35e3, bits=160, repeats=3, pause=25e3),
    "power-meter": partial(shifted, baud=4800, deviation=12e3, bits=256),
}


def filtered(values: np.ndarray, response: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Applies a gain that is a function of the distance from 0, in cycles per sample."""
    return np.fft.ifft(np.fft.fft(values) * response(np.abs(np.fft.fftfreq(len(values), np.array(1.0)))))


def unit_power(wave: np.ndarray) -> np.ndarray:
    return wave / np.sqrt(np.mean(np.abs(wave) ** 2))


def linear(
    rng: Rng, rate: float, seconds: float, *, levels: Sequence[int], quadrature: bool, sps: int = 8
) -> np.ndarray:
    """PSK or QAM with a root-raised-cosine pulse, at `sps` samples per symbol."""
    impulses = np.zeros(round(rate * seconds), complex)
    symbols = impulses[rng.integers(sps) :: sps]
    symbols += rng.choice(levels, len(symbols)) + 1j * quadrature * rng.choice(levels, len(symbols))
    roll_off = 0.35
    return unit_power(
        filtered(impulses, lambda f: np.cos(np.pi / 2 * np.clip((f * sps - 0.5) / roll_off + 0.5, 0, 1)))
    )


def audio(rng: Rng, rate: float, seconds: float) -> np.ndarray:
    """Noise of unit power, up to a fiftieth of the sample rate."""
    return unit_power(filtered(rng.standard_normal(round(rate * seconds)), lambda f: f < 0.02).real)


def fsk(rng: Rng, rate: float, seconds: float) -> np.ndarray:
    length = round(rate * seconds)
    bits = np.repeat(rng.choice([1, -1], length // 16 + 2), 16)[rng.integers(16) :][:length]
    return np.exp(2j * np.pi * 0.04 * np.cumsum(bits))


def fm(rng: Rng, rate: float, seconds: float) -> np.ndarray:
    return np.exp(2j * np.pi * 0.03 * np.cumsum(audio(rng, rate, seconds)))


def am(rng: Rng, rate: float, seconds: float) -> np.ndarray:
    return unit_power(1 + 0.3 * audio(rng, rate, seconds) + 0j)


def ofdm(rng: Rng, rate: float, seconds: float, carriers: int = 32) -> np.ndarray:
    """QPSK on `carriers` of 256 subcarriers, with a cyclic prefix of a quarter."""
    length = round(rate * seconds)
    grid = np.zeros((length // 320 + 2, 256), complex)
    used = np.arange(carriers) - carriers // 2
    grid[:, used] = 1j ** rng.integers(4, size=(len(grid), carriers))
    symbols = np.fft.ifft(grid)
    return unit_power(np.hstack([symbols[:, -64:], symbols]).ravel()[rng.integers(320) :][:length])


# Their bandwidths are about an eighth of the sample rate, whatever that is; AM's is less.
CONTINUOUS: dict[str, Callable[[Rng, float, float], np.ndarray]] = {
    "BPSK": partial(linear, levels=[-1, 1], quadrature=False),
    "QPSK": partial(linear, levels=[-1, 1], quadrature=True),
    "16-QAM": partial(linear, levels=[-3, -1, 1, 3], quadrature=True),
    "FSK": fsk,
    "FM": fm,
    "AM": am,
    "OFDM": ofdm,
}


def tuned(rng: Rng, wave: np.ndarray, rate: float, offset_hz: float) -> np.ndarray:
    """The wave at another frequency, with a random phase."""
    return wave * np.exp(2j * np.pi * (offset_hz / rate * np.arange(len(wave)) + rng.random()))


def noise(rng: Rng, length: int, level_db: float = 0.0) -> np.ndarray:
    parts = rng.standard_normal(2 * length, np.float32) * np.float32(10 ** (level_db / 20) / np.sqrt(2))
    return parts.view(np.complex64)


def heard(
    rng: Rng,
    wave: np.ndarray,
    rate: float,
    snr_db: float,
    *,
    offset_hz: float | None = None,
    margin_s: float = 0.05,
) -> np.ndarray:
    """What a receiver records: the wave between two margins, in noise over the whole band.

    The offset is random, up to a tenth of the rate, unless it is given.
    """
    offset = rng.uniform(-0.1, 0.1) * rate if offset_hz is None else offset_hz
    samples = np.pad(tuned(rng, wave, rate, offset), round(margin_s * rate))
    return (samples + noise(rng, len(samples), -snr_db)).astype(np.complex64)
