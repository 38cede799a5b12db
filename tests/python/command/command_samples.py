"""Signals with a known truth, saved without the code under test."""

import json
import sys
from pathlib import Path

import numpy as np
from gnuradio.sparsefusion.recordings import ReadOptions, open_recording
from gnuradio.sparsefusion.simulation.transmitters import DEVICES, heard, noise

RATE = 250_000
COMMAND = [sys.executable, "-m", "gnuradio.sparsefusion"]


def read(*paths, **options):
    return open_recording([Path(path) for path in paths], ReadOptions(**options))


def save_sigmf(stem, samples, rate=RATE, datatype=None, captures=(), annotations=(), **fields):
    """`samples` has a row per sample. Without a datatype they are saved as 32-bit floats."""
    if datatype is None:
        datatype, kind = ("cf32_le", "<c8") if np.iscomplexobj(samples) else ("rf32_le", "<f4")
        samples = samples.astype(kind)
    channels = samples.shape[1] if samples.ndim > 1 else 1
    layout = {"datatype": datatype, "version": "1.2.0", "sample_rate": rate, "num_channels": channels}

    def core(entry):
        return {f"core:{key}": value for key, value in entry.items()}

    metadata = {
        "global": core(layout | fields),
        "captures": [core(entry) for entry in captures],
        "annotations": [core(entry) for entry in annotations],
    }
    Path(f"{stem}.sigmf-data").write_bytes(samples.tobytes())
    Path(f"{stem}.sigmf-meta").write_text(json.dumps(metadata))
    return Path(f"{stem}.sigmf-meta")


def transmission(rng, label, snr_db=25, **settings):
    return heard(rng, DEVICES[label](rng, RATE), RATE, snr_db, **settings)


def radio_mixture(length=40_000, channels=3, seed=0):
    """Two steady sources, and what the antennas hear of them."""
    rng = np.random.default_rng(seed)
    qpsk = np.repeat(1j ** rng.integers(4, size=length), 8)[:length]
    fm = np.exp(1j * np.cumsum(0.1 * np.repeat(rng.standard_normal(length), 50)[:length]))
    sources = np.column_stack([qpsk, fm])
    return sources, 0.2 * at_antennas(rng, sources, channels)


def at_antennas(rng, sources, channels):
    steering = np.exp(1j * np.outer([0.5, -1.6], np.arange(channels)))
    floor = noise(rng, len(sources) * channels, -30).reshape(-1, channels)
    return (sources @ steering + floor).astype(np.complex64)


def real_mixture(length=4000):
    time = np.arange(length)
    sources = np.column_stack([np.sin(time / 7), time % 53 / 26 - 1, (time % 191 < 9) * 3.0])
    return sources, sources @ np.array([[1, 0.6, 0.2], [0.4, 1, -0.5], [0.3, -0.4, 0.8]]) / 5


def likeness(found, truth):
    """For each column of `truth`, its correlation with each column of `found`."""
    found, truth = (x - x.mean(axis=0) for x in (found, truth))
    norms = np.outer(np.linalg.norm(truth, axis=0), np.linalg.norm(found, axis=0))
    return np.abs(truth.conj().T @ found) / np.maximum(norms, 1e-30)


def recovers(found, truth):
    return likeness(found, truth).max(axis=1).min() > 0.98
