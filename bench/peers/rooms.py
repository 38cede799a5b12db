"""Sound in a room as pyroomacoustics separates it."""

from functools import partial

import numpy as np
import pyroomacoustics as pra
from measure import seconds

FRAME, HOP = 4096, 1024


def separated(method: str, samples: np.ndarray) -> np.ndarray:
    np.random.seed(0)  # ILRMA starts from NumPy's global generator
    analysis = pra.hann(FRAME)
    synthesis = pra.transform.stft.compute_synthesis_window(analysis, HOP)
    spectra = getattr(pra.bss, method)(pra.transform.stft.analysis(samples, FRAME, HOP, win=analysis))
    return pra.transform.stft.synthesis(spectra, FRAME, HOP, win=synthesis)[FRAME - HOP :]


def separate(samples: list[list[float]]) -> dict[str, tuple[float, list[list[float]]]]:
    """By method, the seconds that it takes at its defaults, and its outputs, a row each."""
    ways = {name: partial(separated, name.lower(), np.array(samples)) for name in ("ILRMA", "AuxIVA")}
    return {name: (seconds(way), way().T.tolist()) for name, way in ways.items()}
