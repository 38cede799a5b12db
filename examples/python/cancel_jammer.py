"""A jammer hides a household's devices. The canceller takes it out of every channel, and they are named."""

import numpy as np
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import household
from gnuradio.sparsefusion.simulation.transmitters import noise

ANTENNAS = 4

devices = household.received(ANTENNAS, collide=False)[: int(3 * household.TURN_SECONDS * household.RATE)]
jammer = noise(np.random.default_rng(0), len(devices), level_db=20)
jammed = devices + np.outer(jammer, np.exp(-1.1j * np.arange(ANTENNAS)))

graph = gr.top_block()
canceller = sparsefusion.canceller_cc(ANTENNAS, sources=1)
sinks = [blocks.vector_sink_c() for _ in range(ANTENNAS)]
for port, (samples, sink) in enumerate(zip(jammed.T, sinks, strict=True)):
    graph.connect(blocks.vector_source_c(samples), (canceller, port), sink)
graph.run()

for name, antenna in ("before", jammed[:, 0]), ("after", np.array(sinks[0].data())):
    events = sparsefusion.scan(antenna, household.RATE, household.model_file())
    print(f"{name}:", *(event.label or "unknown" for event in events))
