"""Two FM stations share a frequency. Filter them out of a wider band, pull them apart and demodulate."""

import numpy as np
from gnuradio import analog, blocks, filter, gr, sparsefusion

RATE, CHANNEL_RATE, AUDIO_RATE = 768_000, 192_000, 48_000
OFFSET = 100e3


def station(tone: float, offset: float) -> np.ndarray:
    frequency = offset + 40e3 * np.sin(2 * np.pi * tone * np.arange(RATE) / RATE)
    return np.exp(2j * np.pi * np.cumsum(frequency) / RATE)


sent = [station(440, OFFSET), station(1000, OFFSET), station(3000, OFFSET - 200e3)]
antennas = np.array([[1, 0.9j, 2], [0.7, -0.9, 2j]]) @ sent

graph = gr.top_block()
separator = sparsefusion.separator_cc(channels=2, sources=2)
taps = filter.firdes.low_pass(1, RATE, 75e3, 40e3)
sinks = [blocks.vector_sink_f() for _ in antennas]
for port, (samples, sink) in enumerate(zip(antennas, sinks, strict=True)):
    # Two antennas separate only two sources, so the neighbour must go first.
    tuner = filter.freq_xlating_fir_filter_ccf(RATE // CHANNEL_RATE, taps, OFFSET, RATE)
    graph.connect(blocks.vector_source_c(samples), tuner, (separator, port))
    graph.connect((separator, port), analog.wfm_rcv(CHANNEL_RATE, CHANNEL_RATE // AUDIO_RATE), sink)
graph.run()

for port, sink in enumerate(sinks):
    powers = np.abs(np.fft.rfft(sink.data()[-AUDIO_RATE // 2 :])) ** 2  # 2 Hz per bin
    print(f"source {port}: {2 * powers.argmax()} Hz, with {powers.max() / powers.sum():.1%} of the sound")
