"""A noise jammer, 30 dB above a QPSK link, is removed with a second antenna."""

import numpy as np
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import scenes, scores

rng = np.random.default_rng(0)
scene = scenes.receive(rng, [scenes.noise_like(rng, 0.5), scenes.qpsk(rng)], antennas=2, first_gain_db=30)

graph = gr.top_block()
separator = sparsefusion.separator_cc(channels=2, sources=2)
sinks = [blocks.vector_sink_c() for _ in scene.received]
for port, (samples, sink) in enumerate(zip(scene.received, sinks, strict=True)):
    graph.connect(blocks.vector_source_c(samples), (separator, port), sink)
graph.run()

for name, streams in ("before", scene.received), ("after", np.array([sink.data() for sink in sinks])):
    best = max(scores.sinr_db(stream, scene.sources[1], scene.scored[1]) for stream in streams)
    print(f"{name}: the link is {best:+.0f} dB over jammer and noise")
