"""Radio scenes whose truth is known: what a coherent receiver would record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import signal

from .transmitters import Rng, unit_power

LENGTH = 600_000
SETTLE = 33_000  # not scored: this long on either side of a change in the scene


def white(rng: Rng, *shape: int) -> np.ndarray:
    return (rng.standard_normal(shape) + 1j * rng.standard_normal(shape)) / np.sqrt(2)


def on_air(rng: Rng, baseband: np.ndarray, offset: float) -> np.ndarray:
    """Unit power, a random phase, and a carrier offset in cycles per sample."""
    return unit_power(baseband * np.exp(2j * np.pi * (offset * np.arange(LENGTH) + rng.random())))


def linear(rng: Rng, levels: Sequence[int], quadrature: bool, sps: int, offset: float) -> np.ndarray:
    """PSK or QAM with a root-raised-cosine pulse."""
    t, beta = np.arange(-8 * sps, 8 * sps + 1) / sps + 1e-9, 0.35
    pulse = np.sin(np.pi * t * (1 - beta)) + 4 * beta * t * np.cos(np.pi * t * (1 + beta))
    pulse /= np.pi * t * (1 - (4 * beta * t) ** 2)
    count = LENGTH // sps + 40
    symbols = rng.choice(levels, count) + 1j * quadrature * rng.choice(levels, count)
    start = 16 * sps + rng.integers(sps)
    return on_air(rng, signal.upfirdn(pulse, symbols, sps)[start : start + LENGTH], offset)


def bpsk(rng: Rng, sps: int = 8, offset: float = 0.0) -> np.ndarray:
    return linear(rng, [-1, 1], False, sps, offset)


def qpsk(rng: Rng, sps: int = 4, offset: float = 0.0) -> np.ndarray:
    return linear(rng, [-1, 1], True, sps, offset)


def qam16(rng: Rng, sps: int = 4, offset: float = 0.0) -> np.ndarray:
    return linear(rng, [-3, -1, 1, 3], True, sps, offset)


def fm(rng: Rng, offset: float = -0.1) -> np.ndarray:
    audio = signal.lfilter(*signal.butter(4, 0.05), rng.standard_normal(LENGTH))
    return on_air(rng, np.exp(0.25j * np.cumsum(audio / audio.std())), offset)


def keyed(rng: Rng) -> np.ndarray:
    """On-off keying exactly on tune, so that part of the signal is a constant."""
    return on_air(rng, np.repeat(rng.integers(0, 2, LENGTH // 20), 20), 0.0)


def fsk(rng: Rng) -> np.ndarray:
    steps = signal.lfilter(np.ones(4) / 4, 1, np.repeat(rng.choice([-1, 1], LENGTH // 8), 8))
    return on_air(rng, np.exp(0.7j * np.pi / 8 * np.cumsum(steps)), 0.02)


def pulses(rng: Rng, gaps: Sequence[int], offset: float) -> np.ndarray:
    """On-off keying: pulses of ten samples with soft edges, each after one of these gaps."""
    lengths = np.column_stack([rng.choice(gaps, LENGTH // 10), np.full(LENGTH // 10, 10)])
    keys = np.repeat(np.tile([0.0, 1.0], len(lengths)), lengths.ravel())[:LENGTH]
    return on_air(rng, signal.lfilter([1, 2, 1], 1, keys), offset)


def noise_like(rng: Rng, width: float, offset: float = 0.0) -> np.ndarray:
    """Band-limited Gaussian: a noise jammer, and close to OFDM."""
    return on_air(rng, signal.lfilter(*signal.butter(6, width), white(rng, LENGTH)), offset)


@dataclass
class Scene:
    received: np.ndarray  # (antennas, samples), complex64: all that a separator may see
    sources: np.ndarray  # (sources, samples)
    ideal: np.ndarray  # (sources, samples): the MMSE receiver that knows the channel
    scored: np.ndarray  # (sources, samples), bool


def receive(
    rng: Rng,
    waves: Sequence[np.ndarray],
    antennas: int,
    snr_db: float = 20.0,
    *,
    first_gain_db: float = 0.0,
    turns: float = 0.0,
    pause: tuple[int, int] | None = None,
    jump: int | None = None,
    cheap: bool = False,
    skew: float = 0.0,
) -> Scene:
    """Mix the waves through a flat Rayleigh channel.

    turns: the most that a path's phase drifts over the run. pause: when the last wave is off
    the air. jump: when every channel's phase changes at once, as after a retune. cheap: uneven
    gains, DC offsets and an 8-bit converter. skew: the most, in samples, that a channel's clock
    leads or lags channel 0's.
    """
    sources = np.array(waves)
    channel = white(rng, antennas, len(sources))
    while np.linalg.cond(channel) > 8:  # sources from nearly one direction: no receiver can help
        channel = white(rng, antennas, len(sources))
    channel[:, 0] *= 10 ** (first_gain_db / 20)
    drift = rng.uniform(-turns, turns, channel.shape)
    noise = 10 ** (-snr_db / 10)

    active = np.ones(sources.shape, bool)
    if pause:
        active[-1, slice(*pause)] = False
    sources = sources * active
    scored = active.copy()
    for change in pause or ():
        scored[:, change - SETTLE : change + SETTLE] = False
    if jump:
        scored[:, : jump + SETTLE] = False

    received = np.sqrt(noise) * white(rng, antennas, LENGTH)
    ideal = np.empty_like(sources)
    for start in range(0, LENGTH, 200):
        now = slice(start, start + 200)
        paths = channel * np.exp(2j * np.pi * drift * start / LENGTH) * active[:, start]
        received[:, now] += paths @ sources[:, now]
        covariance = paths @ paths.conj().T + noise * np.eye(antennas)
        ideal[:, now] = paths.conj().T @ np.linalg.solve(covariance, received[:, now])

    if jump:
        received[:, jump:] *= np.exp(2j * np.pi * rng.random((antennas, 1)))
    if skew:
        delays = np.append(0, rng.uniform(-skew, skew, antennas - 1))
        received = np.fft.ifft(
            np.fft.fft(received) * np.exp(-2j * np.pi * np.outer(delays, np.fft.fftfreq(LENGTH, 1.0)))
        )
    if cheap:
        received = (received + 0.3 * white(rng, antennas, 1)) * 10 ** rng.uniform(-0.15, 0.15, (antennas, 1))
        received = np.round(received * 127 / np.abs(received).max()) / 128
    return Scene(received.astype(np.complex64), sources, ideal, scored)


def three_kinds(rng: Rng) -> list[np.ndarray]:
    return [qpsk(rng, offset=0.05), fm(rng), bpsk(rng)]


SCENES: dict[str, Callable[[Rng], Scene]] = {
    "three kinds": lambda r: receive(r, three_kinds(r), 4),
    "two antennas": lambda r: receive(r, [qpsk(r), fm(r, 0.02)], 2),
    "same waveform": lambda r: receive(r, [qpsk(r), qpsk(r), qpsk(r)], 4),
    "noise-like": lambda r: receive(r, [noise_like(r, 0.5), noise_like(r, 0.2, 0.1), qpsk(r)], 4),
    "both at once": lambda r: receive(r, [qpsk(r), qpsk(r), noise_like(r, 0.5), noise_like(r, 0.2, 0.1)], 5),
    "jammer +40 dB": lambda r: receive(
        r, [noise_like(r, 0.5), qpsk(r), qam16(r, offset=0.01)], 4, first_gain_db=40
    ),
    "weak": lambda r: receive(r, three_kinds(r), 5, 0.0),
    "on-tune keying": lambda r: receive(r, [keyed(r), qpsk(r)], 4),
    "eight antennas": lambda r: receive(r, [*three_kinds(r), qpsk(r), qam16(r, 6), noise_like(r, 0.3)], 8),
    "goes and returns": lambda r: receive(r, three_kinds(r), 4, pause=(201_000, 420_000)),
    "moving": lambda r: receive(r, three_kinds(r), 4, turns=0.25),
}

HARDWARE: dict[str, Callable[[Rng], Scene]] = {
    "cheap receiver": lambda r: receive(r, three_kinds(r), 5, cheap=True),
    "untagged retune": lambda r: receive(r, three_kinds(r), 4, jump=150_000),
    "skewed clocks": lambda r: receive(r, three_kinds(r), 5, skew=1.5),
    "skewed jammer": lambda r: receive(r, [noise_like(r, 0.5), qpsk(r)], 4, first_gain_db=20, skew=1.5),
}
