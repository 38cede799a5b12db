"""Runs arrays through the separator blocks, and scores what comes out."""

from dataclasses import dataclass

import numpy as np
import pmt
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation.scenes import white

WINDOW = 4096


def tag(offset, key, value):
    return gr.python_to_tag((offset, pmt.intern(key), pmt.to_pmt(value), pmt.PMT_F))


class SeparatorGraph:
    def __init__(self, channels, sources=0, tags=(), repeat=False, block="separator", **settings):
        """`tags` go on every channel, as a radio's do."""
        is_complex = np.iscomplexobj(channels)
        kind = "c" if is_complex else "f"
        self.dtype = np.complex64 if is_complex else np.float32
        self.channels = channels
        self.graph = gr.top_block()
        self.block = getattr(sparsefusion, f"{block}_{kind}{kind}")(len(channels), sources, **settings)
        self.sources = [
            getattr(blocks, f"vector_source_{kind}")(row.astype(self.dtype), repeat, 1, list(tags))
            for row in channels
        ]
        outputs = self.block.output_signature().max_streams()
        self.sinks = [getattr(blocks, f"vector_sink_{kind}")() for _ in range(outputs)]
        self.messages = blocks.message_debug()
        for port, source in enumerate(self.sources):
            self.graph.connect(source, (self.block, port))
        for port, sink in enumerate(self.sinks):
            self.graph.connect((self.block, port), sink)
        self.graph.msg_connect(self.block, "mixing", self.messages, "store")

    def halt(self):
        self.graph.stop()
        self.graph.wait()

    def result(self):
        return Result(
            np.array([sink.data() for sink in self.sinks], self.dtype),
            [pmt.to_python(self.messages.get_message(n)) for n in range(self.messages.num_messages())],
            [[(found.offset, str(found.key)) for found in sink.tags()] for sink in self.sinks],
        )


@dataclass
class Result:
    outputs: np.ndarray
    estimates: list
    tags: list


def separate(channels, sources=0, tags=(), chunk=10_000_000, **settings):
    run = SeparatorGraph(channels, sources, tags, **settings)
    run.graph.run(chunk)
    return run.result()


def qpsk(rng, count, length):
    """Rectangular symbols of another length for each source."""
    symbols = np.exp(0.5j * np.pi * rng.integers(4, size=(count, length)))
    return np.array([np.repeat(row, 2 + n)[:length] for n, row in enumerate(symbols)])


def mix(rng, sources, channels, noise=0.03):
    while np.linalg.cond(mixing := white(rng, channels, len(sources))) > 4:
        pass
    return mixing @ sources + noise * white(rng, channels, sources.shape[1])


def purity_db(outputs, sources):
    """The worst source's SINR, on the one port that carries it best."""
    scale = np.outer(np.linalg.norm(sources, axis=1), np.linalg.norm(outputs, axis=1)) + 1e-300
    share = (np.abs(sources.conj() @ outputs.T) / scale).max(axis=1).min() ** 2
    return 10 * np.log10(max(share, 1e-9) / max(1 - share, 1e-9))


def stored(debug):
    return [debug.get_message(n) for n in range(debug.num_messages())]


def measure(received, **settings):
    is_complex = np.iscomplexobj(received)
    graph, debug = gr.top_block(), blocks.message_debug()
    block = (sparsefusion.covariance_cc if is_complex else sparsefusion.covariance_ff)(
        len(received), **settings
    )
    for port, row in enumerate(received):
        graph.connect((blocks.vector_source_c if is_complex else blocks.vector_source_f)(row), (block, port))
    graph.msg_connect(block, "matrices", debug, "store")
    graph.run()
    return stored(debug)


def diagonalize(messages, expected, **settings):
    graph, debug = gr.top_block(), blocks.message_debug()
    block = sparsefusion.joint_diagonalizer(**settings)
    graph.msg_connect(block, "unmixing", debug, "store")
    for message in messages:
        block.to_basic_block()._post(pmt.intern("matrices"), message)
    block.to_basic_block()._post(pmt.intern("system"), pmt.cons(pmt.intern("done"), pmt.from_long(1)))
    graph.run()
    assert debug.num_messages() == expected
    return [np.array(pmt.to_python(message)) for message in stored(debug)]
