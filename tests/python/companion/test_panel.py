import gc
import subprocess
import sys
import weakref

import numpy as np
import pmt
import pytest
from companion_support import click_row, running, teach, wait_until
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.panel import event_list, model_saver
from PyQt5.QtCore import Qt
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QFileDialog

pytestmark = pytest.mark.usefixtures("qt")


class Bench:
    """A panel whose messages the test sends and reads."""

    def __init__(self, is_connected=True):
        self.block = sparsefusion.source_panel(1e6, inputs=2, center_frequency=433e6)
        self.panel = self.block.widget
        self.lessons = blocks.message_debug()
        self.graph = gr.top_block()
        for port in 0, 1:
            self.graph.connect(blocks.vector_source_c([]), (self.block, port))
        if is_connected:
            self.graph.msg_connect(self.block, "enrol", self.lessons, "store")
        self.graph.run()
        self.panel.show()
        self.count = 0

    def post(self, message):
        self.block._post(pmt.intern("events"), message)

    def hear(self, count=1, **entries):
        for _ in range(count):
            self.post(pmt.to_pmt({"id": self.count, "label": None, "score": 0.25, "source": 1, **entries}))
            self.count += 1
        self.block.refresh()

    def sent(self):
        port = pmt.intern("store")
        return [pmt.to_python(self.lessons.delete_head_nowait(port)) for _ in range(self.lessons.nmsgs(port))]

    def top_row(self):
        table = self.panel.events.model()
        shown = [n for n in range(table.columnCount()) if not self.panel.events.isColumnHidden(n)]
        return {table.headerData(n, Qt.Horizontal): table.index(0, n).data() for n in shown}


@pytest.fixture
def bench(qt):
    return Bench()


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_only_the_panel_loads_qt_and_it_asks_for_an_application():
    result = python(
        "import sys; from gnuradio import sparsefusion\n"
        "print([name for name in sys.modules if 'qt' in name.lower()])\n"
        "sparsefusion.source_panel(1e6)"
    )
    assert result.stdout == "[]\n"
    assert "needs a QApplication" in result.stderr


def test_a_verdict_fills_its_row_and_the_list(bench):
    bench.hear(label="bell", score=0.9, start=1.5, duration=0.02, offset=-25e3, bandwidth=5e3, level=-20.2)
    assert [row.label.text() for row in bench.panel.rows] == ["", "bell"]
    assert bench.panel.rows[1].score.text() == "score 0.90"
    assert list(bench.top_row().values()) == (
        ["0", "1.50 s", "1", "bell", "0.90", "432.975 MHz", "5 kHz", "20 ms", "-20 dB"]
    )


def test_a_row_drops_the_last_name_while_something_else_is_sent():
    graph, block = gr.top_block(), sparsefusion.source_panel(1e4)
    source = blocks.vector_source_c([])
    graph.connect(source, block)

    def name_after(amplitude, **verdict):
        source.set_data([amplitude] * 1000)
        graph.run()
        if verdict:
            block._post(pmt.intern("events"), pmt.to_pmt({"id": 0, "score": 1.0, "source": 0, **verdict}))
        block.refresh()
        return block.widget.rows[0].label.text()

    name_after(0)
    assert name_after(1, label="bell", start=0.1, duration=0.1) == "bell"
    assert name_after(0.01) == "bell"
    assert name_after(1) == "…"
    assert name_after(1, label="gate", start=0.3, duration=0.2, continuous=True) == "gate"
    assert name_after(1) == "gate"


def test_a_radios_own_frequency_comes_first_and_absent_columns_are_hidden(bench):
    bench.hear(offset=1e3, frequency=868.3e6)
    assert bench.top_row() == (
        {"Event": "0", "Source": "1", "Label": "unknown", "Score": "0.25", "Frequency": "868.300 MHz"}
    )


def test_labels_stay_text_and_do_not_widen_the_window(bench):
    width = bench.panel.minimumSizeHint().width()
    name = "<img src=x><b>é&amp;</b>" + 150 * "w"
    bench.hear(label=name)
    for label in bench.panel.rows[1].label, bench.panel.teacher.status:
        assert label.textFormat() == Qt.PlainText
    assert bench.panel.rows[1].label.text() == bench.top_row()["Label"] == name
    assert bench.panel.minimumSizeHint().width() == width


def test_the_name_goes_to_the_picked_event_though_others_arrive(bench):
    bench.hear(3)
    click_row(bench.panel.events, 1)
    QTest.keyClicks(bench.panel.teacher.name, " gate ")
    bench.hear(40)
    QTest.keyClick(bench.panel.teacher.name, Qt.Key_Return)
    assert bench.sent() == [{"label": "gate", "id": 1}]
    assert [verdict.id for verdict in bench.panel.events.verdicts if verdict.label] == [1]


def test_a_pick_that_leaves_the_list_passes_to_no_other_event(bench):
    bench.hear(3)
    click_row(bench.panel.events, 1)
    QTest.keyClicks(bench.panel.teacher.name, "gate")
    bench.hear(event_list.MOST_EVENTS - 1)
    bench.panel.teacher.teach_button.click()
    assert len(bench.panel.events.verdicts) == event_list.MOST_EVENTS
    assert bench.panel.events.picked is None
    assert bench.sent() == []


def test_a_blank_name_teaches_nothing(bench):
    bench.hear()
    teach(bench.panel, bench.panel.events.verdicts[0], "  ")
    assert bench.sent() == []


def test_it_says_when_no_classifier_listens():
    bench = Bench(is_connected=False)
    bench.hear()
    click_row(bench.panel.events, 0)
    assert "connect enrol" in bench.panel.teacher.status.text()
    assert not bench.panel.teacher.name.isEnabled()
    assert not bench.panel.teacher.save_button.isEnabled()


def test_a_save_that_did_not_happen_is_not_reported_as_done(bench, tmp_path, monkeypatch):
    path = tmp_path / "older.model"
    path.touch()
    monkeypatch.setattr(model_saver, "SAVE_PATIENCE_MS", 100)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    bench.panel.teacher.save_button.click()
    assert bench.sent() == [{"save": str(path)}]
    wait_until(lambda: "not saved" in bench.panel.teacher.status.text())


@pytest.mark.parametrize(
    "message",
    [
        pmt.PMT_NIL,
        pmt.intern("text"),
        pmt.cons(pmt.make_dict(), pmt.init_c32vector(1, [1j])),
        pmt.to_pmt({"id": "one", "score": 1.0}),
        pmt.to_pmt({"id": 1, "score": [1.0, 2.0]}),
        pmt.to_pmt({"id": float("inf"), "score": 1.0}),
    ],
    ids=str,
)
def test_a_malformed_message_is_passed_over(bench, message):
    bench.post(message)
    bench.hear(source=7, duration=float("nan"), bandwidth=float("inf"))
    assert len(bench.panel.events.verdicts) == 1
    assert bench.top_row()["Source"] == "7"


def test_the_stream_runs_on_while_the_window_is_frozen():
    """Qt's loop does not turn during run()."""
    graph, panel = gr.top_block(), sparsefusion.source_panel(1e6, center_frequency=1e9)
    tone = 0.1 * np.exp(2j * np.pi * np.arange(8) / 8)
    graph.connect(blocks.vector_source_c(tone, repeat=True), blocks.head(8, 5_000_000), panel)
    graph.run()
    panel.refresh()
    frequencies, spectrum = panel.widget.rows[0].spectrum.getOriginalDataset()
    assert frequencies[spectrum.argmax()] == 1e9 + 125e3
    assert panel.widget.rows[0].level.text() == "-20 dB"


def test_a_shown_panel_is_not_left_to_the_garbage_collector():
    block = sparsefusion.source_panel(1e6)
    block.widget.show()
    widget = weakref.ref(block.widget)
    del block
    gc.collect()
    assert widget().isVisible()


def test_many_sources_scroll_and_leave_the_events_in_view():
    few, many = (sparsefusion.source_panel(1e6, inputs).widget for inputs in (5, 64))
    assert many.minimumSizeHint().height() < 1.1 * few.minimumSizeHint().height()


def test_the_axis_follows_a_change_of_rate_and_frequency(bench):
    bench.block.set_sample_rate(2e6)
    bench.block.set_center_frequency(100e6)
    bench.block.refresh()
    for row in bench.panel.rows:
        assert row.plot.viewRange()[0] == pytest.approx([99e6, 101e6], abs=1e4)


def test_with_no_inputs_it_teaches_a_somp_classifier():
    graph, block = gr.top_block(), sparsefusion.source_panel(1, inputs=0)
    classifier, panel = sparsefusion.somp_classifier(view_sizes=[3]), block.widget
    graph.msg_connect(classifier, "events", block, "events")
    graph.msg_connect(block, "enrol", classifier, "enrol")
    panel.show()

    def hear():
        count = len(panel.events.verdicts)
        classifier._post(pmt.intern("views"), pmt.init_f32vector(3, [1, 2, 3]))
        wait_until(lambda: len(panel.events.verdicts) > count)
        return panel.events.verdicts[0]

    with running(graph):
        teach(panel, hear(), "ramp")
        wait_until(lambda: len(classifier.taught()))
        assert hear().label == "ramp"
