"""The separator at its defaults beside the ideal receiver, which is told the channel."""

from dataclasses import astuple

import numpy as np
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import scenes, scores
from measure import table

DRAWS = 4


def separate(received: np.ndarray) -> np.ndarray:
    graph, separator = gr.top_block(), sparsefusion.separator_cc(len(received))
    sinks = [blocks.vector_sink_c() for _ in received]
    for port, (samples, sink) in enumerate(zip(received, sinks, strict=True)):
        graph.connect(blocks.vector_source_c(samples), (separator, port))
        graph.connect((separator, port), sink)
    graph.run()
    return np.array([sink.data() for sink in sinks], np.complex64)


def worst(name: str) -> list[object]:
    drawn = ((scenes.SCENES | scenes.HARDWARE)[name](np.random.default_rng(seed)) for seed in range(DRAWS))
    loss, swing, miscounted = np.max(
        [astuple(scores.score(scene, separate(scene.received))) for scene in drawn], axis=0
    )
    return [name, f"{loss:.1f}", f"{swing:.1f}", f"{miscounted:.0%}"]


def run() -> None:
    header = "Scene", "Loss, dB", "Level swing, dB", "Miscounted"
    table(f"Scenes, the worst of {DRAWS} draws", header, map(worst, scenes.SCENES | scenes.HARDWARE))
