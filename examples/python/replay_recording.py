"""Separates a recording of interleaved complex floats into a file per source, in the current folder."""

from argparse import ArgumentParser
from pathlib import Path

from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import household

parser = ArgumentParser(description=__doc__)
parser.add_argument("recording", nargs="?", help="a simulated one if left out")
parser.add_argument("--channels", type=int, default=4)
arguments = parser.parse_args()
channels, size = arguments.channels, gr.sizeof_gr_complex

graph = gr.top_block()
player = blocks.file_source(channels * size, arguments.recording or household.recording_file(channels))
split = blocks.vector_to_streams(size, channels)
separator = sparsefusion.separator_cc(channels)
graph.connect(player, split)
for port in range(channels):
    Path(f"source-{port}.cf32").touch(exist_ok=False)  # a File Sink would overwrite it
    graph.connect((split, port), (separator, port), blocks.file_sink(size, f"source-{port}.cf32"))
graph.run()
print(f"wrote source-0.cf32 to source-{channels - 1}.cf32")
