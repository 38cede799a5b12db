"""Bearings from `scan` beside MUSIC (Schmidt 1986), which is told the true count, on the same recordings."""

from collections.abc import Sequence

import numpy as np
from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation import air, transmitters
from measure import seconds, table

RATE, FREQUENCY, SAMPLES, SNR_DB, PHASE_ERROR, DRAWS = 250e3, 433.92e6, 8000, 20, 3, 200
POSITIONS = air.ring(5, FREQUENCY)
ARRAY = sparsefusion.AntennaArray(POSITIONS)
GRID = np.arange(0, 360, 0.05)
STEERING = np.array([air.steering(POSITIONS, FREQUENCY, azimuth) for azimuth in GRID])


def recording(rng: np.random.Generator, azimuths: Sequence[float]) -> np.ndarray:
    """QPSK from each azimuth on one frequency, through cables that are each out by a few degrees."""
    cables = np.exp(1j * np.radians(rng.normal(0, PHASE_ERROR, len(POSITIONS))))
    received = transmitters.noise(rng, SAMPLES * len(POSITIONS), -SNR_DB).reshape(SAMPLES, -1)
    for azimuth in azimuths:
        wave = transmitters.CONTINUOUS["QPSK"](rng, RATE, SAMPLES / RATE)
        heard = cables * air.steering(POSITIONS, FREQUENCY, azimuth)
        received += np.outer(transmitters.tuned(rng, wave, RATE, 20e3), heard)
    return received


def music(received: np.ndarray, count: int) -> np.ndarray:
    noise_space = np.linalg.eigh(np.cov(received.T))[1][:, :-count]
    null = np.sum(np.abs(STEERING.conj() @ noise_space) ** 2, axis=1)
    dips = np.flatnonzero((null < np.roll(null, 1)) & (null <= np.roll(null, -1)))
    return GRID[dips[np.argsort(null[dips])[:count]]]


def squared_error(found: Sequence[float], azimuths: Sequence[float]) -> float:
    """Each source takes the nearest bearing, so that MUSIC's one peak for two is not counted as a miss."""
    return np.mean([min((air.degrees_apart(f, true) for f in found), default=180) ** 2 for true in azimuths])


def row(name: str, spacings: Sequence[float]) -> list[object]:
    rng, errors, counted = np.random.default_rng(0), [], []
    for _ in range(DRAWS):
        azimuths = rng.uniform(0, 360) + np.array(spacings)
        received = recording(rng, azimuths)
        events = sparsefusion.scan(received, RATE, frequency=FREQUENCY, array=ARRAY, signals=False)
        found = [event.azimuth for event in events], music(received, len(azimuths))
        errors.append([squared_error(each, azimuths) for each in found])
        counted.append(len(events) == len(azimuths))
    ours, theirs = np.sqrt(np.mean(errors, axis=0))
    return [name, ours, theirs, ours / theirs, f"{np.mean(counted):.0%}"]


def microseconds(array: sparsefusion.AntennaArray) -> float:
    rng = np.random.default_rng(0)
    columns = [
        air.arrival(rng, array.positions, FREQUENCY, *way) for way in rng.uniform(0, (360, 20), (100, 2))
    ]
    columns = np.array(columns, complex)
    return 1e6 / len(columns) * seconds(lambda: [array.bearing(column, FREQUENCY) for column in columns])


def run() -> None:
    cases = {
        "One": [0],
        "Two, 5° apart": [0, 5],
        "Two, 20° apart": [0, 20],
        "Four, 30° apart": [0, 30, 60, 90],
    }
    table(
        f"A ring of five, with {PHASE_ERROR}° of phase error, {SNR_DB} dB and {SAMPLES:,} samples",
        ["Sources", "Our rms error, °", "MUSIC's", "Ratio", "We counted right"],
        (row(name, spacings) for name, spacings in cases.items()),
    )
    arrays = {
        "Ring of 5": ARRAY,
        "Ring of 16": sparsefusion.AntennaArray(air.ring(16, FREQUENCY)),
        "Line of 9": sparsefusion.AntennaArray.line(9, air.LIGHT / FREQUENCY / 2),
    }
    table(
        "One bearing, through Python",
        ["Array", "µs"],
        ([name, microseconds(a)] for name, a in arrays.items()),
    )
