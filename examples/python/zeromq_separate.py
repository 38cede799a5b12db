"""Separates four antennas and publishes the sources for zeromq_classify.py, until Ctrl-C."""

from argparse import ArgumentParser

from gnuradio import blocks, gr, sparsefusion, zeromq
from gnuradio.sparsefusion.simulation import household

PORTS, SIZE = 4, gr.sizeof_gr_complex

parser = ArgumentParser(description=__doc__)
parser.add_argument("--address", default="tcp://127.0.0.1:50700")

graph = gr.top_block()
antennas = household.simulated_antennas(PORTS)
separator = sparsefusion.separator_cc(PORTS)
join = blocks.streams_to_vector(SIZE, PORTS)  # one stream, so that the sources stay in step
for port in range(PORTS):
    graph.connect((antennas, port), (separator, port), (join, port))
graph.connect(join, zeromq.pub_sink(SIZE, PORTS, parser.parse_args().address, pass_tags=True))
graph.run()
