"""Something like an electrocardiogram."""

import numpy as np

# The waves P, Q, R, S and T: their height, and their place and width as shares of a beat.
WAVES = ((0.12, 0.25, 0.03), (-0.12, 0.38, 0.01), (1.0, 0.41, 0.012), (-0.25, 0.44, 0.012), (0.28, 0.7, 0.05))


def heartbeats(sample_rate: float, per_minute: float, beats: int = 100) -> list[float]:
    """Whole beats, of slightly uneven length, so that they can be played in a loop."""
    rng = np.random.default_rng(round(per_minute))
    lengths = rng.normal(1, 0.03, beats) * 60 / per_minute * sample_rate
    phase = np.concatenate([np.linspace(0, 1, round(length), endpoint=False) for length in lengths])
    waves = [height * np.exp(-0.5 * ((phase - place) / width) ** 2) for height, place, width in WAVES]
    return np.sum(waves, axis=0).tolist()
