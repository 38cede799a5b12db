"""The report of a scan, in a real browser that can reach no host."""

import shutil

import numpy as np
import pytest
from gnuradio.sparsefusion.command import report
from gnuradio.sparsefusion.command.report_scan import scan_section
from gnuradio.sparsefusion.recordings import Capture, Recording
from gnuradio.sparsefusion.recordings.recording import Array
from gnuradio.sparsefusion.simulation.transmitters import noise

webdriver = pytest.importorskip("selenium.webdriver")

MARKUP = "</script><img src=x onerror=alert(1)>'\""


def event(source, label, start, offset, azimuth):
    measures = {"duration": 0.02, "bandwidth": 40e3, "level": -20, "snr": 20, "score": 0.9, "kind": None}
    place = {"start": start, "offset": offset, "frequency": 433e6 + offset, "azimuth": azimuth}
    return {"source": source, "label": label, **place, **measures}


EVENTS = [
    event(1, "bell", 0.02, -250e3, 90),
    event(2, MARKUP, 0.04, 100e3, 200),
    event(3, "twin", 0.04, 100e3, 300),
    event(1, "bell", 0.07, -250e3, 90),
]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder, samples = tmp_path_factory.mktemp("report"), noise(np.random.default_rng(0), 100_000)[:, None]
    recording = Recording("noise", Array(samples), ("channel 0",), None, 1e6, (Capture(0, 433e6),))
    report.write(folder / "page.html", "Transmissions", [scan_section(MARKUP, recording, EVENTS)], [])

    options = webdriver.ChromeOptions()
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    offline = ["host-resolver-rules=MAP * ~NOTFOUND", "no-proxy-server", "disable-background-networking"]
    for switch in (
        "headless",
        "no-sandbox",
        "window-size=1400,1100",
        f"user-data-dir={folder}/profile",
        *offline,
    ):
        options.add_argument(f"--{switch}")
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(options=options, service=service) as browser:
        browser.get((folder / "page.html").as_uri())
        yield browser


def find(page, selector):
    return page.find_elements("css selector", selector)


def point_at(page, part):
    webdriver.ActionChains(page, duration=0).move_to_element(part).perform()
    return find(page, ".card")[0].text


def marked(page):
    """The number of boxes, and the names on the compass and in the table."""
    names = [part.text for part in find(page, ".spoke.picked text, tr.picked td:first-child")]
    return len(find(page, ".box.picked")), names


def test_pointing_at_an_event_shows_its_details_and_marks_its_emitter_everywhere(page):
    details = point_at(page, find(page, '.box[data-emitter="0"]')[0])
    assert all(fact in details for fact in ("bell", "432.750 MHz", "90.0°", "20 ms"))
    assert marked(page) == (2, ["bell", "bell"])
    assert point_at(page, find(page, "h1")[0]) == ""
    assert marked(page) == (0, [])


@pytest.mark.parametrize("view", ["tr", ".tag", ".spoke"])
def test_a_click_in_any_view_keeps_the_mark_and_another_drops_it(page, view):
    (part,) = find(page, f'{view}[data-emitter="2"]')
    for expected in (1, ["twin", "twin"]), (0, []):
        part.click()
        point_at(page, find(page, "h1")[0])
        assert marked(page) == expected


def test_a_box_lies_at_its_frequency_and_time_and_a_spoke_at_its_bearing(page):
    plot, box = (find(page, part)[0].rect for part in (".plot", '.box[data-emitter="1"]'))
    assert (box["x"] - plot["x"]) / plot["width"] == pytest.approx(0.58, abs=0.005)
    assert (box["y"] - plot["y"]) / plot["height"] == pytest.approx(0.4, abs=0.005)
    ring, dot = (find(page, part)[0].rect for part in (".ring", '.spoke[data-emitter="0"] circle'))
    assert (dot["x"], dot["y"]) == pytest.approx(
        (ring["x"] + ring["width"], ring["y"] + ring["height"] / 2), abs=8
    )


def test_events_on_each_other_are_all_told_and_names_stay_text(page):
    details = point_at(page, find(page, '.box[data-emitter="1"]')[0])
    assert MARKUP in details
    assert "twin" in details
    assert find(page, "h2")[0].text == MARKUP
    assert (len(find(page, "img")), len(find(page, "script"))) == (1, 1)
    assert page.get_log("browser") == []
