"""Scenes whose channels do not hold still, and scenes drawn at random."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy import signal

from . import scenes
from .scenes import LENGTH, Scene, white
from .transmitters import Rng, unit_power

STEP = 20  # samples per value of a channel
SEGMENT = 300  # one gain is fitted per segment, so that a score forgives a slow turn of the phase
CEILING_DB = 20.0  # cleaner than this counts as clean


def rice(rng: Rng, antennas: int, direct: float, doppler: float, length: int) -> np.ndarray:
    """(steps, antennas) by Clarke's model, with `direct` times as much steady power as scattered.

    `doppler` is in cycles per sample.
    """
    shifts = doppler * np.cos(rng.uniform(0, np.pi, 16))
    scattered = (
        np.exp(2j * np.pi * np.outer(np.arange(0, length, STEP), shifts)) @ white(rng, 16, antennas) / 4
    )
    return (scattered + np.sqrt(direct) * np.exp(2j * np.pi * rng.random(antennas))) / np.sqrt(1 + direct)


def voice_am(rng: Rng, offset: float, length: int) -> np.ndarray:
    """A carrier with syllables of 5,000 samples on it, of which three in ten are silent."""
    voice = signal.lfilter(*signal.butter(3, [0.012, 0.12], "band"), rng.standard_normal(length))
    syllables = (np.hanning(5000) * (rng.random((length // 5000 + 1, 1)) > 0.3)).ravel()[:length]
    carrier = np.exp(2j * np.pi * (offset * np.arange(length) + rng.random()))
    return unit_power((1 + 0.8 * np.tanh(0.4 * syllables * voice / voice.std())) * carrier)


def receive(
    rng: Rng, waves: Sequence[np.ndarray], paths: Sequence[np.ndarray], snr_db: float, skew: float = 0.0
) -> Scene:
    """Each wave through its path of shape (steps, antennas). The last channel lags by `skew` samples."""
    channel, noise = np.stack(paths, axis=2), 10 ** (-snr_db / 10)
    steps, antennas, count = channel.shape
    sources = np.array([wave[: steps * STEP] for wave in waves])
    heard = channel @ sources.reshape(count, steps, STEP).swapaxes(0, 1)
    heard += np.sqrt(noise) * white(rng, steps, antennas, STEP)
    adjoint = channel.conj().swapaxes(1, 2)
    ideal = np.linalg.solve(adjoint @ channel + noise * np.eye(count), adjoint) @ heard
    received, ideal = (rows.swapaxes(0, 1).reshape(-1, steps * STEP) for rows in (heard, ideal))
    if skew:
        turns = skew * np.fft.fftfreq(steps * STEP, 1.0)
        received[-1] = np.fft.ifft(np.fft.fft(received[-1]) * np.exp(-2j * np.pi * turns))
    return Scene(received.astype(np.complex64), sources, ideal, np.ones(sources.shape, bool))


def sinr_db(output: np.ndarray, source: np.ndarray, scored: np.ndarray, segment: int = SEGMENT) -> float:
    """How much of one output is one source, over the segments that are wholly scored."""
    whole = len(source) // segment * segment
    chosen = scored[:whole].reshape(-1, segment).all(axis=1)
    y, s = (values[:whole].reshape(-1, segment)[chosen] for values in (output, source))
    wanted = np.abs(np.sum(y * s.conj(), axis=1)) ** 2 / np.sum(np.abs(s) ** 2, axis=1).clip(1e-30)
    share = np.mean(wanted / np.sum(np.abs(y) ** 2, axis=1).clip(1e-30))
    return min(CEILING_DB, float(10 * np.log10(max(share, 1e-9) / max(1 - share, 1e-9))))


def best_sinrs_db(rows: np.ndarray, scene: Scene, segment: int = SEGMENT) -> np.ndarray:
    """Each source's SINR on the one row that carries it best."""
    truths = zip(scene.sources, scene.scored, strict=True)
    return np.array([max(sinr_db(row, *truth, segment) for row in rows) for truth in truths])


@cache
def _waveforms() -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    bits = np.repeat(rng.choice([-1, 1], LENGTH // 20), 20)
    return {
        "QPSK": scenes.qpsk(rng),
        "BPSK": scenes.bpsk(rng),
        "16-QAM": scenes.qam16(rng),
        "FM": scenes.fm(rng, 0),
        "FSK": np.exp(0.3j * np.cumsum(bits)),
        "keyed": scenes.keyed(rng),
        "AM": voice_am(rng, 0, LENGTH),
        "noise-like": scenes.noise_like(rng, 0.4),
    }


def wave(rng: Rng, kind: str, length: int, offset: float = 0.0) -> np.ndarray:
    """A stretch of one of the stock waveforms, `offset` cycles per sample off tune."""
    start = rng.integers(LENGTH - length + 1)
    return _waveforms()[kind][start : start + length] * np.exp(2j * np.pi * offset * np.arange(length))


def random_scene(rng: Rng, length: int) -> tuple[Scene, str]:
    """Antennas, waveforms, levels, fading, skew and pauses at random, and those in words.

    There are no more sources than antennas, and each is from 8 to 30 dB above the noise.
    """
    antennas = int(rng.integers(2, 7))
    kinds = rng.choice(list(_waveforms()), rng.integers(1, min(antennas, 4) + 1))
    doppler = rng.choice([0, 0, 1e-5, 3e-5, 1e-4])
    direct, skew = rng.choice([0, 3, 10]), rng.uniform(-2, 2) * (rng.random() < 0.25)
    levels = rng.uniform(8, 30, len(kinds))
    on_air = np.ones((len(kinds), length), bool)
    for source in np.flatnonzero(rng.random(len(kinds)) < 0.3):
        start = rng.integers(length * 3 // 4)
        on_air[source, start : start + rng.integers(length // 4)] = False
    waves = [wave(rng, kind, length, rng.uniform(-0.1, 0.1)) for kind in kinds] * on_air
    paths = [10 ** (level / 20) * rice(rng, antennas, direct, doppler, length) for level in levels]
    scene = receive(rng, waves, paths, 0, skew)
    scene.scored = on_air
    sources = ", ".join(f"{kind} at {level:.0f} dB" for kind, level in zip(kinds, levels, strict=True))
    faults = f"Doppler {doppler:g}, K {direct}, skew {skew:.1f}, {np.sum(~on_air.all(axis=1))} pausing"
    return scene, f"{antennas} antennas; {sources}; {faults}"


def _apart(rng: Rng, length: int) -> list[np.ndarray]:
    """Two still paths to five antennas."""
    return [gain * rice(rng, 5, 100, 0, length) for gain in (1, 0.7)]


def _two_channels(rng: Rng, length: int, first_gain: float = 1.0) -> list[np.ndarray]:
    turn = rng.uniform(0, 2 * np.pi)
    first, second = np.exp(1j * np.array([[0, turn], [0, turn + rng.uniform(2, 4.3)]]))
    return [np.tile(path, (length // STEP, 1)) for path in (first_gain * first, second)]


def _pair(rng: Rng, length: int) -> list[np.ndarray]:
    return [wave(rng, "QPSK", length), wave(rng, "FM", length, 0.02)]


SCENES: dict[str, Callable[[Rng, int], Scene]] = {
    "leaves in the wind": lambda r, n: receive(r, [wave(r, "FM", n, 0.01)], [rice(r, 5, 10, 2e-5, n)], 15),
    "deep fades": lambda r, n: receive(r, [wave(r, "QPSK", n)], [rice(r, 4, 0, 1e-4, n)], 12),
    "two fading": lambda r, n: receive(r, _pair(r, n), [rice(r, 4, 3, 2e-5, n) for _ in range(2)], 20),
    "AM on tune": lambda r, n: receive(r, [voice_am(r, 0, n), voice_am(r, 8e-4, n)], _apart(r, n), 20),
    "AM, close carriers": lambda r, n: receive(
        r, [voice_am(r, 0.05, n), voice_am(r, 0.05002, n)], _apart(r, n), 20
    ),
    "skewed pair": lambda r, n: receive(r, _pair(r, n), _two_channels(r, n), 20, r.uniform(0.4, 1.4)),
    "jammed pair": lambda r, n: receive(
        r, [white(r, n), wave(r, "FM", n, 0.02)], _two_channels(r, n, 20), -3
    ),
}
