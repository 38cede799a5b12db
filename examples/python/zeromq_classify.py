"""Names five seconds of the sources that zeromq_separate.py publishes."""

from argparse import ArgumentParser

import pmt
from gnuradio import blocks, gr, sparsefusion, zeromq
from gnuradio.sparsefusion.simulation import household

PORTS, SIZE = 4, gr.sizeof_gr_complex

parser = ArgumentParser(description=__doc__)
parser.add_argument("--address", default="tcp://127.0.0.1:50700")

graph = gr.top_block()
subscriber = zeromq.sub_source(SIZE, PORTS, parser.parse_args().address, pass_tags=True)
split = blocks.vector_to_streams(SIZE, PORTS)
classifier = sparsefusion.signal_classifier(household.model_file(), household.RATE, inputs=PORTS)
verdicts = blocks.message_debug()
graph.connect(subscriber, blocks.head(PORTS * SIZE, 5 * household.RATE), split)
for port in range(PORTS):
    graph.connect((split, port), (classifier, port))
graph.msg_connect(classifier, "events", verdicts, "store")
graph.run()

for number in range(verdicts.num_messages()):
    event = pmt.to_python(verdicts.get_message(number))
    print(f"{event['start']:.2f} s  source {event['source']}  {event['label'] or 'unknown'}")
