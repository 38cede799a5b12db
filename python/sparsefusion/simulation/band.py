"""A crowded band: 25 emitters in 2.4 MHz, and a model of their kinds.

Stations that never stop share frequencies or stand side by side. Household devices, two of each make,
collide in pairs on three channels, one of which lies under a station. One transmitter hops.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import fft

from .. import _native
from . import air, transmitters
from .scratch import scratch_file
from .transmitters import DEVICES, Rng, heard, noise

RATE = 2_400_000
FREQUENCY = 433.92e6
NOISE_DB = -33  # in the whole band
TURN_SECONDS = 2 / 3  # on each channel of devices, one pair sends in each turn
HOP_SECONDS = 0.16
# Emitters are numbered along the band and stand this far apart, so any seven in a row differ by 32°.
GOLDEN_ANGLE = 137.508


@dataclass(frozen=True)
class Kind:
    send: Callable[[Rng, float, float], np.ndarray]  # of a generator, a sample rate and seconds
    rate: float
    width: float  # Hz, to which the transmitter's filter confines it


def _message(send: Callable[[Rng, float], np.ndarray]) -> Callable[[Rng, float, float], np.ndarray]:
    return lambda rng, rate, _: send(rng, rate)


KINDS = {
    "FM link": Kind(transmitters.fm, 600e3, 160e3),
    "QPSK link": Kind(partial(transmitters.linear, levels=[-1, 1], quadrature=True, sps=3), 300e3, 150e3),
    "voice": Kind(transmitters.fm, 75e3, 18e3),
    "OFDM link": Kind(partial(transmitters.ofdm, carriers=150), 300e3, 210e3),
    "hopper": Kind(_message(partial(transmitters.shifted, baud=25e3, deviation=12e3, bits=96)), 300e3, 70e3),
    **{name: Kind(_message(send), 300e3, 130e3) for name, send in DEVICES.items()},
}
STATIONS = (  # label, offset, and dB above the noise within its width
    ("FM link", -950e3, 25),
    ("FM link", -950e3, 20),
    ("QPSK link", -660e3, 25),
    ("QPSK link", -660e3, 20),
    ("voice", -385e3, 35),
    ("voice", -360e3, 14),
    ("voice", -335e3, 24),
    ("OFDM link", -90e3, 16),
)
DEVICE_CHANNELS = {-90e3: 2, 270e3: 3, 590e3: 3}  # offset, and pairs of devices
HOPS = (850e3, 940e3, 1030e3)


@dataclass(frozen=True)
class _Sent:
    label: str
    offset: float
    snr_db: float
    waves: list[tuple[float, np.ndarray]]  # each with its start in seconds


def crowded_band(
    antennas: int = 5, seconds: float = 2.0, seed: int = 0, positions: np.ndarray | None = None
) -> air.Reception:
    """Every emitter is heard within two seconds. The antennas stand on a ring unless `positions` are given.

    A seed gives the same emitters for any array and length. The band is put together as one spectrum, so
    its end joins its start without a click.
    """
    plan, messages, rng = map(np.random.default_rng, np.random.SeedSequence(seed).spawn(3))
    positions = air.ring(antennas, FREQUENCY) if positions is None else np.asarray(positions, float)
    length, north = round(seconds * RATE), plan.uniform(0, 360)
    spectra = noise(rng, len(positions) * length, NOISE_DB - 10 * np.log10(length)).reshape(-1, length)
    truth = []
    for emitter, channels in enumerate(_emitters(plan, messages, seconds)):
        azimuth = (north + emitter * GOLDEN_ANGLE) % 360
        response = air.arrival(rng, positions, FREQUENCY, azimuth)
        for sent in (sent for sent in channels if sent.waves):
            kind, part = KINDS[sent.label], _spectrum(sent, seconds)
            first = round(sent.offset * seconds) - len(part) // 2
            spectra[:, np.arange(first, first + len(part))] += np.outer(response, part)
            truth += [
                air.Transmission(
                    emitter, sent.label, azimuth, at, len(x) / kind.rate, sent.offset, kind.width
                )
                for at, x in sent.waves
            ]
    received = np.ascontiguousarray(fft.ifft(spectra, norm="forward", overwrite_x=True).T)
    return air.Reception(received, RATE, FREQUENCY, positions, sorted(truth, key=lambda each: each.start))


def _emitters(rng: Rng, messages: Rng, seconds: float) -> Iterator[list[_Sent]]:
    """What each emitter sends, on each of its frequencies."""

    def send(label: str, offset: float, snr_db: float, starts: np.ndarray) -> _Sent:
        kind = KINDS[label]
        waves = [(float(start), kind.send(messages, kind.rate, seconds)) for start in starts]
        whole = [(at, x) for at, x in waves if round(at * kind.rate) + len(x) <= round(seconds * kind.rate)]
        return _Sent(label, offset, snr_db, whole)

    for label, offset, snr_db in STATIONS:
        yield [send(label, offset + rng.uniform(-300, 300), snr_db, np.zeros(1))]
    makes = iter([*rng.permutation(list(DEVICES)), *rng.permutation(list(DEVICES))])
    for offset, pairs in DEVICE_CHANNELS.items():
        for turn in np.repeat(np.arange(pairs), 2):
            starts = np.arange(turn * TURN_SECONDS, seconds, 3 * TURN_SECONDS) + rng.uniform(0.1, 0.2)
            yield [send(str(next(makes)), offset + rng.uniform(-30e3, 30e3), rng.uniform(18, 28), starts)]
    starts = np.arange(0.05, seconds, HOP_SECONDS)
    hops = rng.integers(len(HOPS), size=len(starts))
    yield [send("hopper", offset, 22, starts[hops == hop]) for hop, offset in enumerate(HOPS)]


def _spectrum(sent: _Sent, seconds: float) -> np.ndarray:
    """The Fourier coefficients within the emitter's width, from the lowest frequency."""
    kind = KINDS[sent.label]
    baseband = np.zeros(round(seconds * kind.rate), np.complex64)
    for start, wave in sent.waves:
        baseband[round(start * kind.rate) :][: len(wave)] = wave
    reach = int(kind.width / 2 * seconds)
    bins = np.arange(-reach, reach + 1)
    gain = 10 ** ((NOISE_DB + sent.snr_db) / 20) * np.sqrt(kind.width / RATE)
    return (gain * _transmit_filter(bins / reach) * fft.fft(baseband, norm="forward")[bins]).astype(
        np.complex64
    )


def _transmit_filter(place: np.ndarray) -> np.ndarray:
    """Flat, then falling as a raised cosine over the last fifth of the way to ±1."""
    return np.sin(np.pi / 2 * np.clip(5 * (1 - np.abs(place)), 0, 1)) ** 2


def learn(examples: int = 3, seed: int = 1) -> Any:
    """A Classifier that has heard each kind alone, sending other messages."""
    rng = np.random.default_rng(seed)
    model = _native.signal_model(RATE)
    for label, kind in KINDS.items():
        for take, snr_db in enumerate(np.linspace(25, 10, examples)):
            wave = np.pad(kind.send(rng, kind.rate, 0.25), 1000)
            wave = transmitters.filtered(wave, lambda f: _transmit_filter(2 * f * kind.rate / kind.width))  # noqa: B023
            recording = heard(rng, wave, kind.rate, snr_db, offset_hz=kind.rate / 10)
            model.learn(_native.signal_examples(recording, kind.rate), label, f"{label} {take}")
    return _native.Classifier(model)


@cache
def model_file() -> str:
    """A temporary file of the model that `learn` makes."""
    path = scratch_file("band.model")
    learn().model.save(path)
    return path
