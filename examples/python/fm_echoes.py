"""Two FM stations share a frequency, and each arrives with echoes. The separator needs no setting."""

import numpy as np
from gnuradio import analog, blocks, gr, sparsefusion

RATE, AUDIO_RATE, ANTENNAS = 192_000, 48_000, 3
rng = np.random.default_rng(0)


def heard(tone: float) -> np.ndarray:
    """A station at each antenna: the direct wave, and two echoes that are 6 dB weaker."""
    frequency = 40e3 * np.sin(2 * np.pi * tone * np.arange(RATE) / RATE)
    sent = np.exp(2j * np.pi * np.cumsum(frequency) / RATE)
    paths = np.array([np.roll(sent, delay) for delay in (0, rng.integers(2, 7), rng.integers(7, 13))])
    return ([1, 0.5, 0.5] * np.exp(2j * np.pi * rng.random((ANTENNAS, 3)))) @ paths


antennas = heard(440) + heard(1000) + 0.02 * rng.standard_normal((ANTENNAS, 2 * RATE)).view(complex)

graph = gr.top_block()
separator = sparsefusion.separator_cc(ANTENNAS, sources=2)
sinks = [blocks.vector_sink_f() for _ in range(2)]
for port, samples in enumerate(antennas):
    graph.connect(blocks.vector_source_c(samples), (separator, port))
for port, sink in enumerate(sinks):
    graph.connect((separator, port), analog.wfm_rcv(RATE, RATE // AUDIO_RATE), sink)
graph.run()

for port, sink in enumerate(sinks):
    powers = np.abs(np.fft.rfft(sink.data()[-AUDIO_RATE // 2 :])) ** 2  # 2 Hz per bin
    print(f"source {port}: {2 * powers.argmax()} Hz, with {powers.max() / powers.sum():.1%} of the sound")
