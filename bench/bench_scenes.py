"""The separator at its defaults beside the ideal receiver, which is told the channel."""

from dataclasses import astuple

import numpy as np
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import fading, scenes, scores
from measure import table

DRAWS, RANDOM_SCENES = 4, 300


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


def worst_fading(name: str) -> list[object]:
    segment = 54_000 if name.startswith("AM") else fading.SEGMENT  # a gain must outlast the carriers' beat
    losses, gains = [], []
    for seed in range(DRAWS):
        scene = fading.SCENES[name](np.random.default_rng(seed), scenes.LENGTH)
        scene.scored[:, : scenes.SETTLE] = False
        rows = scene.ideal, separate(scene.received), scene.received
        ideal, ours, antenna = (fading.best_sinrs_db(each, scene, segment) for each in rows)
        losses.append(np.max(ideal - ours))
        gains.append(np.min(ours - antenna))
    return [name, f"{max(losses):.1f}", f"{min(gains):.1f}"]


def random_scenes() -> list[object]:
    gains = []
    for seed in range(RANDOM_SCENES):
        scene, _ = fading.random_scene(np.random.default_rng(seed), 100_000)
        ours, antenna = (
            fading.best_sinrs_db(rows, scene) for rows in (separate(scene.received), scene.received)
        )
        gains.append(np.min(ours - antenna))
    return [RANDOM_SCENES, f"{np.median(gains):.1f}", np.sum(np.array(gains) < -1)]


def run() -> None:
    header = "Scene", "Loss, dB", "Level swing, dB", "Miscounted"
    table(f"Scenes, the worst of {DRAWS} draws", header, map(worst, scenes.SCENES | scenes.HARDWARE))
    header = "Scene", "Loss, dB", "Gain on the best antenna, dB"
    table(
        f"Moving and two-channel scenes, the worst of {DRAWS} draws", header, map(worst_fading, fading.SCENES)
    )
    header = "Scenes", "Median gain on the best antenna, dB", "Over 1 dB worse than it"
    table("Random scenes, each by the source that gains least", header, [random_scenes()])
