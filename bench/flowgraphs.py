"""What a block costs inside a running flowgraph."""

import time
from collections.abc import Callable

import numpy as np
from gnuradio import blocks, gr

Maker = Callable[[], gr.basic_block]

# The separator asks for buffers this long. By default every graph gets them, so that none gains by it.
BUFFER = 1 << 16


def graph_seconds(channels: np.ndarray, length: int, make: Maker | None, buffer: int = BUFFER) -> float:
    """The processor time of a graph that plays `channels` in a loop through a block, or through none.

    With `buffer` 0 the buffers are left to the scheduler and the block.
    """
    graph = gr.top_block()
    size = channels.itemsize
    source = blocks.vector_source_c if np.iscomplexobj(channels) else blocks.vector_source_f
    block = make() if make else None
    for port, samples in enumerate(channels):
        player, head = source(samples, repeat=True), blocks.head(size, length)
        for each in (player, head) if buffer else ():
            each.set_min_output_buffer(0, buffer)
        graph.connect(player, head, (block, port) if block else blocks.null_sink(size))
    for port in range(block.output_signature().max_streams() if block else 0):
        if buffer:
            block.set_min_output_buffer(port, buffer)
        graph.connect((block, port), blocks.null_sink(size))
    start = time.process_time()
    graph.run()
    return time.process_time() - start


def block_rates(channels: np.ndarray, length: int, *makers: Maker, buffer: int = BUFFER) -> list[float]:
    """Each block's rate in MS/s: its graph's time less that of the graph without it. Medians of turns."""
    turns = [[graph_seconds(channels, length, make, buffer) for make in (None, *makers)] for _ in range(5)]
    empty, *times = np.median(turns, axis=0)
    return [length / 1e6 / (seconds - empty) for seconds in times]
