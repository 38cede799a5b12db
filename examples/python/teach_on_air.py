"""One receiver and no model. Each stranger gets a new name, by which it is known from then on."""

from itertools import count

import pmt
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import household


class Teacher(gr.basic_block):
    def __init__(self) -> None:
        super().__init__("teacher", None, None)
        self.numbers = count(1)
        self.message_port_register_in(pmt.intern("events"))
        self.message_port_register_out(pmt.intern("enrol"))
        self.set_msg_handler(pmt.intern("events"), self.handle)

    def handle(self, message: pmt.pmt_base) -> None:
        event = pmt.to_python(message)
        label = event["label"] or f"device {next(self.numbers)}"
        if event["label"] is None:
            self.message_port_pub(pmt.intern("enrol"), pmt.to_pmt({"label": label, "id": event["id"]}))
        print(f"{event['start']:5.2f} s  {'heard' if event['label'] else 'learnt'} {label}")


graph = gr.top_block()
receiver = blocks.file_source(gr.sizeof_gr_complex, household.recording_file(1, collide=False))
classifier = sparsefusion.signal_classifier("", household.RATE)
teacher = Teacher()
graph.connect(receiver, blocks.throttle(gr.sizeof_gr_complex, 5 * household.RATE), classifier)
graph.msg_connect(classifier, "events", teacher, "events")
graph.msg_connect(teacher, "enrol", classifier, "enrol")
graph.run()

print("the model knows", ", ".join(classifier.taught().labels))  # .save(path) would keep it
