"""The separator in parts: one block measures, one solves, and the stock Multiply by Matrix applies."""

import numpy as np
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import scenes

rng = np.random.default_rng(0)
scene = scenes.receive(rng, [scenes.qpsk(rng), scenes.fm(rng)], antennas=2, snr_db=30)

graph = gr.top_block()
covariance = sparsefusion.covariance_cc(channels=2)
diagonalizer = sparsefusion.joint_diagonalizer()
unmixer = blocks.multiply_matrix_cc([[1, 0], [0, 1]])
sinks = [blocks.vector_sink_c() for _ in scene.received]
for port, (samples, sink) in enumerate(zip(scene.received, sinks, strict=True)):
    # Messages do not hold the stream back, so a recording must be played at a radio's pace.
    pace = blocks.throttle(gr.sizeof_gr_complex, 500e3)
    graph.connect(blocks.vector_source_c(samples), pace, (covariance, port))
    graph.connect(pace, (unmixer, port), sink)
graph.msg_connect(covariance, "matrices", diagonalizer, "matrices")
graph.msg_connect(diagonalizer, "unmixing", unmixer, "set_A")
graph.run()

for port, sink in enumerate(sinks):
    likeness = np.abs(np.corrcoef(sink.data()[-100_000:], scene.sources[:, -100_000:])[0, 1:])
    print(f"source {port}: correlation {likeness[0]:.2f} with the QPSK, {likeness[1]:.2f} with the FM")
