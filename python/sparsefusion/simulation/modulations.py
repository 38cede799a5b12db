"""Ten kinds of modulation at random rates, from which the starter model is made.

    python -m gnuradio.sparsefusion.simulation.modulations > lib/views/starter_examples.inc

Waves are at 0 Hz, with a power of about 1 while they are on.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from .. import _native
from . import transmitters
from .transmitters import Rng, unit_power

LONGEST = 40_000  # samples; the views look no further


@dataclass(frozen=True)
class Sent:
    wave: np.ndarray
    rate: float
    symbol_rate: float | None = None


def _between(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _rate_for(rng: Rng, width: float) -> float:
    return float(round(max(width * rng.uniform(3, 5), 100e3), -3))


def _length(rng: Rng, least: float) -> int:
    return fft.next_fast_len(int(_between(rng, min(least, LONGEST), LONGEST)))


def _held(symbols: np.ndarray, samples_each: float, length: int) -> np.ndarray:
    return symbols[(np.arange(length) / samples_each).astype(int)]


def _swept(cycles_per_sample: np.ndarray) -> np.ndarray:
    return np.exp(2j * np.pi * np.cumsum(cycles_per_sample))


def _programme(rng: Rng, rate: float, highest: float) -> np.ndarray:
    """Music, or speech with its pauses, within ±1."""
    knee = _between(rng, 500, highest) / rate
    sound = transmitters.filtered(
        rng.standard_normal(LONGEST), lambda f: (f > 100 / rate) * (f < highest / rate) / np.hypot(f, knee)
    ).real
    syllables = rng.normal(1, rng.choice([0.1, 1]), int(8 * LONGEST / rate) + 2).clip(0.05)
    loudness = np.interp(np.arange(LONGEST) * 8 / rate, np.arange(len(syllables)), syllables)
    return np.tanh(rng.uniform(0.25, 0.8) * unit_power(sound * loudness))


def am(rng: Rng) -> Sent:
    rate = _rate_for(rng, 10e3)
    return Sent(unit_power(1 + rng.uniform(0.4, 1) * _programme(rng, rate, 4500) + 0j), rate)


def narrow_fm(rng: Rng) -> Sent:
    rate = _rate_for(rng, 15e3)
    return Sent(_swept(rng.uniform(2500, 5000) / rate * _programme(rng, rate, 3000)), rate)


def broadcast_fm(rng: Rng) -> Sent:
    rate = _rate_for(rng, 200e3)
    pilot = 2 * np.pi * 19e3 / rate * np.arange(LONGEST)
    stereo = 0.09 * np.sin(pilot) + rng.uniform(0, 0.3) * _programme(rng, rate, 15e3) * np.sin(2 * pilot)
    return Sent(
        _swept(75e3 / rate * (0.8 * _programme(rng, rate, 15e3) + (rng.random() < 0.8) * stereo)), rate
    )


def fsk(rng: Rng) -> Sent:
    baud, tones = _between(rng, 1200, 500e3), rng.choice([2, 2, 2, 4])
    deviation = baud * _between(rng, 0.25, 4 if baud < 50e3 else 0.6) * (1.5 if tones == 4 else 1)
    rate = _rate_for(rng, 2 * deviation + baud)
    length = _length(rng, 150 * rate / baud)
    symbols = np.r_[[1, -1] * rng.integers(24), rng.choice(np.linspace(-1, 1, tones), length)]
    smooth = ndimage.gaussian_filter1d(
        _held(symbols, rate / baud, length), rng.uniform(0.02, 0.4) * rate / baud
    )
    return Sent(_swept(deviation / rate * smooth), rate, baud)


def _linear(rng: Rng, points: np.ndarray, may_be_square: bool) -> Sent:
    baud = _between(rng, 2400, 2e6)
    each = max(int(rng.integers(4, 8)), round(100e3 / baud))
    symbols = rng.choice(points, fft.next_fast_len(_length(rng, 600 * each) // each)) + 0j
    if may_be_square and rng.random() < 0.15:
        return Sent(np.repeat(symbols, each), baud * each, baud)
    roll_off, power = rng.uniform(0.2, 0.6), rng.choice([1, 1, 2])  # a raised cosine, or its root
    wave = transmitters.filtered(
        np.kron(symbols, np.eye(each)[0]),
        lambda f: np.cos(np.pi / 2 * np.clip((f * each - 0.5) / roll_off + 0.5, 0, 1)) ** power,
    )
    return Sent(unit_power(wave), baud * each, baud)


def psk(rng: Rng) -> Sent:
    order = rng.choice([2, 4, 4, 8])
    return _linear(rng, np.exp(2j * np.pi * np.arange(order) / order), may_be_square=True)


def qam(rng: Rng) -> Sent:
    levels = np.linspace(-1, 1, rng.choice([4, 4, 8, 16]))
    return _linear(rng, np.add.outer(levels, 1j * levels).ravel(), may_be_square=False)


def ofdm(rng: Rng) -> Sent:
    carriers, rate = int(_between(rng, 24, 600)), _rate_for(rng, _between(rng, 30e3, 8e6))
    size = fft.next_fast_len(int(carriers * rng.uniform(3, 5)))
    prefix = size // rng.choice([4, 4, 8, 16])
    grid = np.zeros((_length(rng, 10 * size) // size + 1, size), complex)
    grid[:, np.arange(carriers) - carriers // 2] = 1j ** rng.integers(4, size=(len(grid), carriers))
    symbols = np.fft.ifft(grid)
    return Sent(unit_power(np.hstack([symbols[:, -prefix:], symbols]).ravel()), rate, rate / (size + prefix))


def lora(rng: Rng) -> Sent:
    width, chips = rng.choice([62.5e3, 125e3, 250e3, 500e3]), 2 ** int(rng.integers(6, 13))
    rate, ramp = 3 * width, np.arange(3 * chips) / (3 * chips)
    shifts = np.r_[np.zeros(8), rng.integers(chips, size=rng.integers(12, 80)) / chips]
    sweeps = (ramp + shifts[: 2 * LONGEST // len(ramp), None]) % 1 - 0.5
    return Sent(_swept(sweeps.ravel() * width / rate), rate, width / chips)


def ads_b(rng: Rng) -> Sent:
    rate, bits = rng.choice([2e6, 2.4e6, 2.4e6, 4e6, 8e6]), rng.integers(2, size=rng.choice([56, 112]))
    halves = np.r_[1, 0, 1, 0, 0, 0, 0, 1, 0, 1, np.zeros(6), np.column_stack([bits, 1 - bits]).ravel(), 0, 0]
    fine = _held(halves, 8 * rate / 2e6, int(len(halves) * 8 * rate / 2e6))
    wave = transmitters.filtered(np.pad(fine, 64), lambda f: f < 1 / 16).real[rng.integers(8) :: 8]
    return Sent(wave + 0j, rate)


def on_off_keying(rng: Rng) -> Sent:
    unit = _between(rng, 60, 1500)  # microseconds
    codes = [
        transmitters.by_width(unit, unit * rng.uniform(2, 3)),
        transmitters.by_distance(unit, unit * rng.uniform(1, 4), unit * rng.uniform(5, 8)),
        transmitters.manchester(unit),
    ]
    sync: transmitters.Runs = [(1, unit * rng.uniform(4, 16)), (0, 4 * unit)] * int(rng.integers(2))
    bits, repeats = int(rng.integers(16, 96)), int(rng.integers(1, 5))
    wave = transmitters.keyed(
        rng, 250e3, symbols=codes[rng.integers(3)], bits=bits, repeats=repeats, pause=12 * unit, sync=sync
    )[: 3 * LONGEST]
    drift = rng.choice([0, 1e3, 8e3]) * (
        ndimage.uniform_filter1d(wave.real, 250) - 0.5
    )  # as a cheap one does
    return Sent(wave * _swept(drift / 250e3), 250e3)


KINDS: dict[str, Callable[[Rng], Sent]] = {
    "AM": am,
    "narrow FM": narrow_fm,
    "broadcast FM": broadcast_fm,
    "FSK": fsk,
    "PSK": psk,
    "QAM": qam,
    "OFDM": ofdm,
    "LoRa": lora,
    "ADS-B": ads_b,
    "on-off keying": on_off_keying,
}


def received(rng: Rng, sent: Sent, snr_db: float) -> np.ndarray:
    """The wave between margins of noise. The ratio holds in the band that has 95% of its power."""
    spectrum = np.sort(np.abs(fft.fft(sent.wave[:8192], 8192)) ** 2)[::-1]
    share = max(np.searchsorted(np.cumsum(spectrum), 0.95 * spectrum.sum()) / 8192, 5e3 / sent.rate)
    offset = rng.uniform(-0.1, 0.1) * sent.rate * (1 - share)
    return transmitters.heard(
        rng,
        sent.wave,
        sent.rate,
        snr_db + 10 * np.log10(share),
        offset_hz=offset,
        margin_s=16_000 / sent.rate,
    )


def _families(rng: Rng, each: int) -> Iterator[tuple[str, np.ndarray]]:
    size = _native.signal_model(1e6).view_sizes[-1]
    for label, send in [*KINDS.items()] * each:
        sent = send(rng)
        for features in _native.signal_examples(received(rng, sent, rng.uniform(12, 35)), sent.rate)[:1]:
            yield label, features[-size:]


def starter_examples(each: int = 150, seed: int = 0) -> list[tuple[str, np.ndarray]]:
    """Those that most of their neighbours agree with (Wilson 1972), without near copies."""
    labels, rows = map(np.array, zip(*_families(np.random.default_rng(seed), each), strict=True))
    distances = np.linalg.norm(rows[:, None] - rows, axis=2)
    agreeing = (labels[np.argsort(distances, kind="stable")[:, 1:6]] == labels[:, None]).sum(axis=1)
    kept: list[int] = []
    for n in np.flatnonzero(agreeing >= 3):
        if not any(labels[other] == labels[n] and distances[n, other] < 0.12 for other in kept):
            kept.append(n)
    return [(label, rows[n]) for label in KINDS for n in kept if labels[n] == label]


if __name__ == "__main__":
    print("// Written by python/sparsefusion/simulation/modulations.py, which says how to run it.")
    for label, row in starter_examples():
        print(f'{{ "{label}", {{ {", ".join(f"{100 * value:.0f}" for value in row)} }} }},')
