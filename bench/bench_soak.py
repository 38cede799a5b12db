"""A billion samples per channel through the separator, with a source coming and going."""

import resource
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import scenes, scores
from measure import table

ROUNDS = 1667  # of the scene, which is played in a loop
SCORED = (0, 1, 10, 100, 500, 1000, ROUNDS - 1)


def resident_mib() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


class Sampler(gr.sync_block):
    """Keeps the scored rounds, in memory that is touched beforehand, and the memory in use at each."""

    def __init__(self, ports: int) -> None:
        super().__init__("sampler", in_sig=[np.complex64] * ports, out_sig=None)
        self.outputs = {number: np.ones((ports, scenes.LENGTH), np.complex64) for number in SCORED}
        self.memory: dict[int, float] = {}

    def work(self, inputs: Sequence[np.ndarray], _outputs: object) -> int:
        number, start = divmod(self.nitems_read(0), scenes.LENGTH)
        count = min(len(inputs[0]), scenes.LENGTH - start)
        if number in self.outputs:
            for kept, samples in zip(self.outputs[number], inputs, strict=True):
                kept[start : start + count] = samples[:count]
            self.memory[number] = resident_mib()
        return count


def run() -> None:
    scene = scenes.SCENES["goes and returns"](np.random.default_rng(0))
    channels = len(scene.received)
    graph, separator, sampler = gr.top_block(), sparsefusion.separator_cc(channels), Sampler(channels)
    for port, samples in enumerate(scene.received):
        head = blocks.head(gr.sizeof_gr_complex, ROUNDS * scenes.LENGTH)
        graph.connect(blocks.vector_source_c(samples, repeat=True), head, (separator, port))
        graph.connect((separator, port), (sampler, port))
    graph.run()

    rows = []
    for number, outputs in sampler.outputs.items():
        score = scores.score(scene, outputs)
        level = 10 * np.log10(np.mean(np.abs(outputs) ** 2))
        done = f"{(number + 1) * scenes.LENGTH:,}"
        rows.append(
            [
                done,
                f"{sampler.memory[number]:.1f}",
                f"{score.loss_db:.2f}",
                f"{level:.2f}",
                f"{score.miscounted:.0%}",
            ]
        )
    table("Soak", ("Samples per channel", "Memory, MiB", "Loss, dB", "Level, dB", "Miscounted"), rows)
