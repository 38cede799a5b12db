import json

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.overview import look
from gnuradio.sparsefusion.panel import band_panel, emitter_controls
from gnuradio.sparsefusion.simulation.transmitters import noise
from PyQt5.QtCore import QPoint, Qt
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QFileDialog

RATE = 100e3
SAMPLES = np.array([1, 1j, -1], np.complex64)


class Bench:
    """A panel whose stream has run for 2 s, with a tone at +25 kHz in the second half of the first."""

    def __init__(self):
        self.block = sparsefusion.scanner_panel(RATE, center_frequency=433e6)
        self.panel, self.controls = self.block.widget, self.block.widget.controls
        samples = noise(np.random.default_rng(0), 200_000, -30)
        samples[50_000:100_000] += 1j ** (np.arange(50_000) % 4)
        self.graph, self.stores = (
            gr.top_block(),
            {port: blocks.message_debug() for port in ("enrol", "select")},
        )
        self.graph.connect(blocks.vector_source_c(samples), self.block)
        for port, store in self.stores.items():
            self.graph.msg_connect(self.block, port, store, "store")
        self.graph.run()
        self.panel.show()
        self.count = 0
        self.block.refresh()

    def hear(self, source=1, has_samples=True, **entries):
        event = {
            "id": self.count,
            "source": source,
            "label": None,
            "score": 0.0,
            "start": 0.5,
            "duration": 0.5,
        }
        event |= {"offset": 25e3, "bandwidth": 4e3, "level": -3.0, "snr": 30.0, "azimuth": 90.0}
        message = pmt.to_pmt(event | {"sample_rate": 8e3} | entries)
        self.block._post(
            pmt.intern("signals"), pmt.cons(message, pmt.to_pmt(SAMPLES)) if has_samples else message
        )
        self.count += 1
        self.block.refresh()
        QTest.qWait(1)
        return list(self.panel.roster)[-1]

    def sent(self, port="enrol"):
        store, name = self.stores[port], pmt.intern("store")
        return [pmt.to_python(store.delete_head_nowait(name)) for _ in range(store.nmsgs(name))]

    def click(self, view, emitter):
        panel = self.panel
        if view == "table":
            widget, point = (
                panel.table.viewport(),
                panel.table.visualItemRect(panel.table.rows[emitter]).center(),
            )
        elif view == "compass":
            widget, point = panel.compass, panel.compass.point(emitter.latest["azimuth"]).toPoint()
        else:
            box = panel.waterfall.box(next(mark for mark in panel.waterfall.marks if mark.emitter is emitter))
            widget, point = (
                panel.waterfall,
                QPoint(int(box.left + box.width / 2), int(box.top + box.height / 2)),
            )
        QTest.mouseClick(widget, Qt.LeftButton, pos=point)

    def name(self, emitter, name):
        self.click("table", emitter)
        QTest.keyClicks(self.controls.name, name)
        QTest.keyClick(self.controls.name, Qt.Key_Return)

    def row(self, emitter):
        return [self.panel.table.rows[emitter].text(column) for column in range(6)]


@pytest.fixture
def bench(qt):
    return Bench()


def test_a_box_surrounds_what_the_waterfall_shows_of_its_event(bench):
    bench.hear()
    waterfall = bench.panel.waterfall
    box, image = waterfall.box(waterfall.marks[0]), waterfall.grab().toImage()
    across = int(box.left + box.width / 2)
    column = [image.pixelColor(across, down).getRgb()[:3] for down in range(image.height())]
    lit = [down for down, shade in enumerate(column) if shade == tuple(look.SHADES[-1])]
    assert (lit[0], lit[-1]) == pytest.approx((box.top, box.top + box.height), abs=6)


def test_an_emitter_has_one_row_which_one_wrong_name_does_not_change(bench):
    for label in "bell", "bell", "gate":
        emitter = bench.hear(label=label)
    assert bench.row(emitter) == ["bell", "433.025 MHz", "90°", "-3 dB", "now", "3"]
    assert len(bench.panel.table.rows) == 1


def test_one_antennas_emitters_are_told_apart_by_name_and_frequency(bench):
    heard = [("bell", 20e3), ("bell", 21e3), ("gate", 20e3), ("bell", -20e3)]
    numbers = [bench.hear(0, label=label, offset=offset, azimuth=None).number for label, offset in heard]
    assert numbers == [0, 0, 1, 2]
    assert bench.panel.compass.isHidden()


@pytest.mark.parametrize("view", ["waterfall", "compass", "table"])
def test_a_pick_in_one_view_is_a_pick_in_all(bench, view):
    emitters = [bench.hear(1), bench.hear(2, offset=-25e3, azimuth=250.0)]
    for emitter in emitters:
        others = [bench.panel.waterfall, bench.panel.compass]
        before = [other.grab().toImage() for other in others]
        bench.click(view, emitter)
        assert bench.panel.picked is emitter
        assert bench.panel.table.selectedItems() == [bench.panel.table.rows[emitter]]
        assert all(other.grab().toImage() != old for other, old in zip(others, before, strict=True))


def test_another_click_picks_the_emitter_beneath(bench):
    emitters, picked = {bench.hear(1), bench.hear(2, azimuth=10.0)}, set()
    for _ in emitters:
        bench.click("waterfall", next(iter(emitters)))
        picked.add(bench.panel.picked)
    assert picked == emitters


def test_a_name_is_corrected_on_the_same_event_and_undone(bench):
    emitter = bench.hear(kind=4)
    bench.name(emitter, "dorbell")
    bench.hear(label="dorbell")
    bench.name(emitter, "doorbell")
    assert bench.sent() == [{"label": "dorbell", "id": 0}, {"label": "doorbell", "id": 0}]
    for name in "dorbell", "unknown #4":
        bench.controls.undo_button.click()
        assert (bench.sent(), bench.row(emitter)[0]) == ([{"undo": True}], name)
    assert not bench.controls.undo_button.isEnabled()


def test_after_a_lesson_another_emitter_takes_the_name_with_its_next_event(bench):
    for _ in range(5):
        bench.hear(2, kind=0)
    bench.name(bench.hear(1, kind=0), "bell")
    assert bench.hear(2, label="bell").name == "bell"


def test_an_event_that_the_scanner_has_forgotten_is_taught_by_its_samples_or_not_at_all(bench):
    with_samples, without = bench.hear(1), bench.hear(2, has_samples=False)
    bench.hear(3, id=2000)
    bench.name(without, "gate")
    assert (bench.sent(), without.name) == ([], "unknown")
    bench.name(with_samples, "bell")
    ((fields, samples),) = bench.sent()
    assert (fields["label"], "id" in fields, list(samples)) == ("bell", False, list(SAMPLES))


def test_samples_are_saved_and_replace_no_file(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "bell"), ""))
    for label in "bell", "gate":
        bench.click("table", bench.hear(label=label))
        bench.controls.samples_button.click()
    assert "not saved" in bench.controls.status.text()
    meta = json.loads((tmp_path / "bell.sigmf-meta").read_text())
    assert (meta["global"]["core:sample_rate"], meta["captures"][0]["core:frequency"]) == (8e3, 433.025e6)
    assert meta["annotations"][0]["core:label"] == "bell"
    assert (tmp_path / "bell.sigmf-data").read_bytes() == SAMPLES.tobytes()


def test_the_player_gets_one_emitter_and_then_all_again(bench):
    for emitter in bench.hear(7), bench.hear(0, label="bell", azimuth=None):
        bench.click("table", emitter)
        bench.controls.play_button.click()
    bench.controls.play_button.click()
    assert [message or {} for message in bench.sent("select")] == [{"source": 7}, {"label": "bell"}, {}]


def test_it_keeps_only_so_much_and_a_forgotten_pick_passes_to_no_other(qt, monkeypatch):
    monkeypatch.setattr(band_panel, "MOST_EMITTERS", 3)
    monkeypatch.setattr(emitter_controls, "MOST_KEPT_SAMPLES", 2 * len(SAMPLES))
    bench = Bench()
    bench.click("table", bench.hear(1))
    oldest, *_ = (bench.hear(source) for source in (2, 3, 4))
    assert (bench.panel.picked, bench.panel.table.topLevelItemCount()) == (None, 3)
    bench.click("table", oldest)
    assert not bench.controls.samples_button.isEnabled()


@pytest.mark.parametrize(
    "fault", [{"id": None}, {"offset": "left"}, {"start": np.nan}, {"label": 3}], ids=str
)
def test_a_malformed_event_is_passed_over(bench, fault):
    good = bench.hear(1)
    assert bench.hear(2, **fault) is good
