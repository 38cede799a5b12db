"""What a block costs inside a running flowgraph."""

import time
from collections.abc import Callable

import numpy as np
from gnuradio import blocks, gr


def graph_seconds(channels: np.ndarray, length: int, make: Callable[[], gr.basic_block] | None) -> float:
    """The processor time of a graph that plays `channels` in a loop through a block, or through none."""
    graph = gr.top_block()
    size = channels.itemsize
    source = blocks.vector_source_c if np.iscomplexobj(channels) else blocks.vector_source_f
    block = make() if make else None
    for port, samples in enumerate(channels):
        head = blocks.head(size, length)
        graph.connect(source(samples, repeat=True), head, (block, port) if block else blocks.null_sink(size))
    for port in range(block.output_signature().max_streams() if block else 0):
        graph.connect((block, port), blocks.null_sink(size))
    start = time.process_time()
    graph.run()
    return time.process_time() - start


def block_rates(channels: np.ndarray, length: int, *makers: Callable[[], gr.basic_block]) -> list[float]:
    """Each block's rate in MS/s: its graph's time less that of the graph without it. Medians of turns."""
    turns = [[graph_seconds(channels, length, make) for make in (None, *makers)] for _ in range(5)]
    empty, *times = np.median(turns, axis=0)
    return [length / 1e6 / (seconds - empty) for seconds in times]
