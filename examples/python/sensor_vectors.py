"""Three sensors each give a vector per event. Learn a motor's states from five examples of each."""

import numpy as np
import pmt
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import machine

rng = np.random.default_rng(0)
labels = 5 * list(machine.STATES)
model = sparsefusion.Model(machine.VIEW_SIZES)
model.learn(np.hstack(machine.measure(rng, labels)), labels)

states = 2 * list(machine.STATES)
views = machine.measure(rng, states)

graph = gr.top_block()
classifier = sparsefusion.somp_classifier(sparsefusion.Classifier(model))
verdicts = blocks.message_debug()
for port, view in enumerate(views):
    graph.connect(blocks.vector_source_f(view.ravel(), vlen=view.shape[1]), (classifier, port))
graph.msg_connect(classifier, "events", verdicts, "store")
graph.run()

for number in range(verdicts.num_messages()):
    event = pmt.to_python(verdicts.get_message(number))
    print(f"{states[event['sample']]}: named {event['label']}")
