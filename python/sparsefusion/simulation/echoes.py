"""Scenes that no single matrix describes, and scores that allow an output any filter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, signal

from .scenes import bpsk, fm, noise_like, qam16, qpsk, white
from .transmitters import Rng

LENGTH = 100_000
HALF_KERNEL = 8  # samples that a path's fractional delay reaches to either side


@dataclass
class EchoScene:
    received: np.ndarray  # (antennas, samples): all that a separator may see
    sources: np.ndarray  # (sources, samples)


def path_filters(gains: np.ndarray, delays: np.ndarray) -> np.ndarray:
    """(antennas, taps) from the paths' gains, (antennas, paths), and their delays in samples."""
    away = np.arange(-HALF_KERNEL, delays.max() + HALF_KERNEL + 1) - delays[:, None]
    return gains @ (np.sinc(away) * np.cos(np.pi * np.clip(away / (2 * HALF_KERNEL), -0.5, 0.5)) ** 2)


def multipath(rng: Rng, antennas: int, spread: float) -> np.ndarray:
    """Twelve paths whose power falls off with `spread` samples."""
    delays = rng.uniform(0, 4 * spread, 12)
    powers = np.exp(-delays / spread)
    phases = np.exp(2j * np.pi * rng.random((antennas, len(delays))))
    return path_filters(np.sqrt(powers / powers.sum()) * phases, delays)


def receive(
    rng: Rng, waves: Sequence[np.ndarray], paths: Sequence[np.ndarray], snr_db: float = 25.0
) -> EchoScene:
    length = len(waves[0])
    received = 10 ** (-snr_db / 20) * white(rng, len(paths[0]), length)
    for wave, filters in zip(waves, paths, strict=True):
        received += signal.oaconvolve(wave[None], filters, axes=1)[:, HALF_KERNEL:][:, :length]
    return EchoScene(received.astype(np.complex64), np.array(waves))


def two_echoes(rng: Rng, antennas: int, gain: float) -> np.ndarray:
    """A direct path, and two with this gain that are 1 to 12 samples later."""
    gains = np.array([1, gain, gain]) * np.exp(2j * np.pi * rng.random((antennas, 3)))
    return path_filters(gains, np.append(0, rng.uniform(1, 12, 2)))


def indoors(
    rng: Rng,
    waves: Sequence[np.ndarray],
    antennas: int,
    spread: float,
    first_gain_db: float = 0.0,
    length: int = LENGTH,
) -> EchoScene:
    paths = [multipath(rng, antennas, spread) for _ in waves]
    paths[0] *= 10 ** (first_gain_db / 20)
    return receive(rng, [wave[:length] for wave in waves], paths)


def unlike_receivers(rng: Rng, wanted_db: float = 0.0) -> EchoScene:
    """No echoes, but each of four receivers' filters ripples by 3%, under a jammer 40 dB up."""
    ripple = np.pad(0.03 * white(rng, 4, 7), ((0, 0), (HALF_KERNEL - 3, 0)))
    ripple[:, HALF_KERNEL] = 1
    paths = [gain * white(rng, 4, 1) * ripple for gain in (100, 10 ** (wanted_db / 20))]
    return receive(rng, [noise_like(rng, 0.7)[:LENGTH], qpsk(rng)[:LENGTH]], paths)


def fm_stations(
    rng: Rng, antennas: int = 3, tones: Sequence[float] = (1000, 1700), sample_rate: float = 240e3
) -> EchoScene:
    """Broadcast stations on one channel, each with a test tone and two echoes from 1 to 15 km longer."""
    times = np.arange(LENGTH) / sample_rate
    waves, paths = [], []
    for tone in tones:
        carrier = rng.uniform(-500, 500) * times + rng.random()
        waves.append(np.exp(1j * 75e3 / tone * np.sin(2 * np.pi * tone * times) + 2j * np.pi * carrier))
        gains = np.array([1, 0.5, 0.3]) * np.exp(2j * np.pi * rng.random((antennas, 3)))
        paths.append(path_filters(gains, np.append(0, rng.uniform(3e-6, 50e-6, 2)) * sample_rate))
    return receive(rng, waves, paths, 30)


def talkers(rng: Rng, count: int = 2, microphones: int = 2, seconds: float = 10.0) -> EchoScene:
    """Syllables of coloured noise at 16 kHz, in a room whose echoes fall by 60 dB in 0.2 s.

    The sources are as the first microphone hears them.
    """
    length, tail = int(16_000 * seconds), 3200
    images = []
    for _ in range(count):
        loudness = np.repeat(rng.exponential(size=length // 2000 + 1) ** 2, 2000)[:length]
        voice = signal.lfilter([1], [1, -0.8], loudness * rng.standard_normal(length))
        room = 0.03 * rng.standard_normal((microphones, tail)) * 10 ** (-3 * np.arange(tail) / tail)
        room[np.arange(microphones), rng.integers(0, 20, microphones)] += 1
        images.append(signal.oaconvolve(voice[None] / voice.std(), room, axes=1)[:, :length])
    received = sum(images) + 0.003 * rng.standard_normal((microphones, length))
    return EchoScene(received.astype(np.float32), np.array(images)[:, 0])


SCENES: dict[str, Callable[[Rng], EchoScene]] = {
    "two links": lambda r: indoors(r, [qpsk(r, 2), qpsk(r, 2)], 4, 2),
    "three kinds": lambda r: indoors(r, [qpsk(r, offset=0.05), fm(r, 0.02), bpsk(r, 4)], 5, 3),
    "two antennas": lambda r: indoors(r, [qpsk(r), qam16(r, 3)], 2, 1),
    "echoing jammer": lambda r: indoors(r, [noise_like(r, 0.7), qpsk(r), fm(r, 0.02)], 4, 1, 25),
    "unlike receivers": unlike_receivers,
}


def recovered_db(streams: np.ndarray, source: np.ndarray, frame: int = 512) -> float:
    """The signal-to-error ratio of the best linear filters from (streams, samples) to the source.

    Given one output, this scores it. Given all the antennas, it is the ideal receiver's score.
    """
    *_, spectra = signal.stft(
        np.vstack([streams, source]), nperseg=frame, return_onesided=False, boundary=None
    )
    spectra = spectra.transpose(1, 0, 2).astype(complex)
    products = spectra @ spectra.conj().transpose(0, 2, 1)
    covariances, cross = products[:, :-1, :-1], products[:, :-1, -1:]
    explained = cross.conj().transpose(0, 2, 1) @ np.linalg.pinv(covariances, hermitian=True) @ cross
    share = explained.real.sum() / products[:, -1, -1].real.sum()
    return float(10 * np.log10(max(share, 1e-9) / max(1 - share, 1e-9)))


def matched_db(outputs: np.ndarray, sources: np.ndarray, frame: int = 512) -> np.ndarray:
    """Each source's recovered_db from one output of its own."""
    scores = np.array([[recovered_db(output, source, frame) for output in outputs] for source in sources])
    return scores[optimize.linear_sum_assignment(scores, maximize=True)]


def distortion_db(output: np.ndarray, source: np.ndarray) -> float:
    """The share of an output that the source does not explain, at its best gain and delay."""
    taper = signal.windows.tukey(len(source), 0.2)
    got, sent = np.fft.fft(output * taper), np.fft.fft(source * taper)
    cross = got * sent.conj() / np.linalg.norm(got) / np.linalg.norm(sent)
    turns, lags = 2j * np.pi * np.fft.fftfreq(len(cross), 1.0), np.arange(-64, 65)
    lag = lags[np.abs(np.fft.ifft(cross))[lags].argmax()]
    best = optimize.minimize_scalar(
        lambda delay: -abs(cross @ np.exp(turns * delay)), bounds=(lag - 1, lag + 1), method="bounded"
    )
    return float(10 * np.log10(max(1 - best.fun**2, 1e-6)))


def sinad_db(station: np.ndarray, tone: float, sample_rate: float = 240e3) -> float:
    """A demodulated test tone over all else up to 15 kHz, with no de-emphasis."""
    audio = np.angle(station[1:] * station[:-1].conj())
    frequencies, powers = signal.periodogram(audio, sample_rate, ("kaiser", 12))
    lobe = 5 * frequencies[1]
    wanted, heard = np.abs(frequencies - tone) < lobe, (frequencies > lobe) & (frequencies < 15e3)
    return float(10 * np.log10(powers[wanted].sum() / powers[heard & ~wanted].sum()))
