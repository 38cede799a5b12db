"""Scores a separator, which sees only the recording, against the best receiver that knows the channel."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from .scenes import LENGTH, Scene

SEGMENT = 3_000  # one gain is fitted per segment; no power of two, so window seams fall inside
CEILING_DB = 25.0  # cleaner than this counts as clean


def segments(values: np.ndarray, scored: np.ndarray) -> np.ndarray:
    return values.reshape(-1, SEGMENT)[scored.reshape(-1, SEGMENT).all(axis=1)].astype(complex)


def sinr_db(output: np.ndarray, source: np.ndarray, scored: np.ndarray) -> float:
    """How much of one output is one source. A port swap or a phase jump counts as error."""
    y, s = segments(output, scored), segments(source, scored)
    wanted = np.abs(np.sum(y * s.conj(), axis=1)) ** 2 / np.sum(np.abs(s) ** 2, axis=1)
    share = np.mean(wanted / np.maximum(np.sum(np.abs(y) ** 2, axis=1), 1e-30))
    return min(CEILING_DB, float(10 * np.log10(max(share, 1e-9) / max(1 - share, 1e-9))))


def level_swing_db(output: np.ndarray, source: np.ndarray, scored: np.ndarray) -> float:
    y, s = segments(output, scored), segments(source, scored)
    gains = np.abs(np.sum(y * s.conj(), axis=1)) / np.sum(np.abs(s) ** 2, axis=1)
    return float(np.ptp(20 * np.log10(gains + 1e-30)))


@dataclass
class Score:
    loss_db: float  # the worst source's SINR below the ideal receiver's, each held to one port
    swing_db: float  # the widest range over which a source's level moves
    miscounted: float  # the share of the time with more or fewer live ports than sources

    def good(self, allowed_db: float = 1.0) -> bool:
        return self.loss_db <= allowed_db and self.swing_db <= 3 and self.miscounted <= 0.05


def score(scene: Scene, outputs: np.ndarray) -> Score:
    if outputs.shape[1] != LENGTH or not np.isfinite(outputs).all():
        return Score(np.inf, np.inf, 1)
    truths = list(zip(scene.sources, scene.scored, strict=True))
    got = np.array([[sinr_db(output, *truth) for output in outputs] for truth in truths])
    rows, ports = optimize.linear_sum_assignment(got, maximize=True)
    best = [sinr_db(ideal, *truth) for ideal, truth in zip(scene.ideal, truths, strict=True)]
    miscounted = (outputs != 0).sum(axis=0) != scene.scored.sum(axis=0)
    return Score(
        float(np.max(best - got[rows, ports])),
        max(level_swing_db(outputs[port], *truth) for port, truth in zip(ports, truths, strict=True)),
        float(miscounted[scene.scored.any(axis=0)].mean()),
    )
