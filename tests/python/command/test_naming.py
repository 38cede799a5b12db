import base64
import csv
import gc
import json
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import sigmf
from command_samples import RATE, at_antennas, radio_mixture, real_mixture, save_sigmf, transmission


def events(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def test_an_event_has_its_file_place_time_and_label(run, model, rng):
    capture = {"sample_start": 0, "frequency": 433.92e6, "datetime": "2024-05-01T12:00:00Z"}
    save_sigmf("x", transmission(rng, "doorbell", offset_hz=30e3, margin_s=0.25), captures=[capture])
    for tuning in "", "--offset 20k --bandwidth 90k":
        [event] = events(run(f"classify --json {tuning}", model, "./x.sigmf-meta"))
        assert (event["file"], event["source"], event["label"]) == ("./x.sigmf-meta", 0, "doorbell")
        assert event["start"] == pytest.approx(0.25, abs=0.005)
        assert event["offset"] == pytest.approx(30e3, abs=1e3)
        assert event["frequency"] == pytest.approx(433.95e6, abs=1e3)
        assert event["time"].startswith("2024-05-01T12:00:00.2")
    assert re.search(r"label +score\n.* doorbell ", run("classify", model, "x.sigmf-meta"))


def test_a_collision_is_separated_before_it_is_named(run, model, rng):
    waves = [transmission(rng, label, offset_hz=0, snr_db=80) for label in ("doorbell", "tyre-sensor")]
    sources = np.column_stack([np.pad(wave, (0, 100_000 - len(wave))) for wave in waves])
    save_sigmf("x", at_antennas(rng, sources, 3))
    found = events(run("classify --json", model, "x.sigmf-meta"))
    assert {event["label"] for event in found} == {"doorbell", "tyre-sensor"}
    assert len({event["source"] for event in found}) == 2


def test_saved_annotations_are_valid_and_teach_a_new_model(run, model, rng):
    labels = ["doorbell", "power-meter", "tyre-sensor"] * 2
    day = np.concatenate([transmission(rng, label, margin_s=0.1) for label in labels])
    (day.view(np.float32) * 8000).astype("<i2").tofile("day_433.92M_250k.cs16")
    first = run("classify --json --annotate marked", model, "day_433.92M_250k.cs16")
    marked = sigmf.fromfile("marked/day_433.92M_250k.sigmf-meta")
    marked.validate()
    assert (marked.datatype, marked.sample_count) == ("ci16_le", len(day))
    assert [note["core:label"] for note in marked.get_annotations()] == labels
    for note, event in zip(marked.get_annotations(), events(first), strict=True):
        assert note["core:freq_lower_edge"] < event["frequency"] < note["core:freq_upper_edge"]
        assert note["core:sample_start"] == round(event["start"] * RATE)
    assert run("classify --json --annotate marked --resume", model, "day_433.92M_250k.cs16") == first

    run("train marked -o new.model")
    save_sigmf("x", np.concatenate([transmission(rng, label) for label in labels[:3]]))
    assert [event["label"] for event in events(run("classify --json new.model x.sigmf-meta"))] == labels[:3]


def test_evaluate_holds_out_whole_recordings(run, examples):
    assert "Accuracy 100.0%: 9 of 9" in run("evaluate -j 1 --picture confusion.png", examples)
    assert Path("confusion.png").read_bytes().startswith(b"\x89PNG")
    shutil.copytree(examples, "mixed")
    Path("mixed/doorbell/0.sigmf-data").write_bytes(Path("mixed/power-meter/0.sigmf-data").read_bytes())
    assert re.search(r"\[1\] doorbell +2 +1 +\. +\. +66.7%", run("evaluate -j 1 mixed"))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_labels_and_names_stay_text(run, rng):
    labels = {"<b>x</b>": "doorbell", "=1+1": "power-meter"}
    waves = [transmission(rng, device) for device in labels.values()]
    notes = [
        {"sample_start": start, "sample_count": len(wave), "label": label}
        for start, wave, label in zip([0, len(waves[0])], waves, labels, strict=True)
    ]
    name = save_sigmf("@<script>$^$", np.concatenate(waves), annotations=notes)
    run("train -o odd.model", name)
    rows = list(csv.DictReader(run("classify odd.model --csv --report page.html", name).splitlines()))
    assert [row["label"] for row in rows] == ["<b>x</b>", "'=1+1"]
    assert rows[0]["file"] == f"'{name}"
    page = Page("page.html")
    assert [page.tags.count(tag) for tag in ("b", "script")] == [0, 1]  # the page's own
    assert {*labels, str(name)} <= set(page.texts)


def test_a_report_holds_its_own_pictures(run):
    save_sigmf("radio", radio_mixture()[1])
    np.save("leads.npy", real_mixture()[1])
    run("separate radio.sigmf-meta leads.npy -o out --report out/page.html -j 1")
    links = Page("out/page.html").links
    assert len(links) == 2
    for link in links:
        assert base64.b64decode(link.removeprefix("data:image/png;base64,")).startswith(b"\x89PNG")


def test_info_describes_recordings_and_models(run, model, examples):
    assert re.search(r"rate +250 kS/s", run("info", examples / "doorbell/0.sigmf-meta"))
    assert "doorbell (3), power-meter (3), tyre-sensor (3)" in run("info", model)


def test_the_demo_places_and_names_the_band_and_draws_it(run):
    sent, placed, named = map(
        int, re.search(r"Of the (\d+) .* (\d+) were .* (\d+) were", run("demo")).groups()
    )
    assert sent == 25
    assert placed >= 24
    assert named >= 23
    assert Path("sparsefusion-demo.png").stat().st_size > 100_000


def test_many_recordings_leave_no_files_open(run, model):
    for number in range(40):
        Path(f"{number}_250k.cu8").write_bytes(bytes(1000))
    gc.disable()
    try:
        before = len(list(Path("/dev/fd").iterdir()))
        run("classify --json -j 1", model, ".")
        assert len(list(Path("/dev/fd").iterdir())) <= before
    finally:
        gc.enable()


def test_folders_that_differ_only_in_normalisation_are_one_label(run, examples):
    composed, decomposed = "t\u00fcr", "tu\u0308r"
    shutil.copytree(examples / "doorbell", f"linux/{composed}")
    shutil.copytree(examples / "doorbell", f"mac/{decomposed}")
    shutil.copytree(examples / "power-meter", "mac/meter")
    run("train linux mac -o both.model -j 1")
    assert f"{composed} (6), meter (3)" in run("info both.model")
    run("train mac -o mac.model -j 1")
    assert f"meter (3), {decomposed} (3)" in run("info mac.model")
