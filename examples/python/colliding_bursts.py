"""Three devices send at once on one frequency. Four antennas pull them apart, and a model names them."""

import pmt
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import household

ANTENNAS = 4

graph = gr.top_block()
separator = sparsefusion.separator_cc(ANTENNAS)
classifier = sparsefusion.signal_classifier(household.model_file(), household.RATE, inputs=ANTENNAS)
verdicts = blocks.message_debug()
for port, samples in enumerate(household.received(ANTENNAS).T):
    graph.connect(blocks.vector_source_c(samples), (separator, port), (classifier, port))
graph.msg_connect(classifier, "events", verdicts, "store")
graph.run()

for number in range(verdicts.num_messages()):
    event = pmt.to_python(verdicts.get_message(number))
    print(f"{event['start']:.2f} s  source {event['source']}  {event['label'] or 'unknown'}")
