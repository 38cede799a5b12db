"""Three electrodes pick up a mother's heart, her baby's and mains hum. Arrays need no flowgraph."""

import numpy as np
from gnuradio.sparsefusion.estimators import SourceSeparation
from gnuradio.sparsefusion.simulation.heart import heartbeats
from scipy.signal import find_peaks

RATE, SECONDS = 500, 30
length = RATE * SECONDS

hum = np.cos(2 * np.pi * 50 * np.arange(length) / RATE)
sent = np.column_stack([heartbeats(RATE, 72)[:length], heartbeats(RATE, 140)[:length], hum])
electrodes = sent @ np.array([[1, 0.15, 0.2], [0.7, -0.2, 0.25], [-0.5, 0.1, 0.3]]).T

for number, source in enumerate(SourceSeparation().fit_transform(electrodes).T):
    upright = source / source[np.abs(source).argmax()]
    peaks, _ = find_peaks(upright, height=0.6)
    print(f"source {number}: {len(peaks) * 60 / SECONDS:.0f} peaks a minute")
