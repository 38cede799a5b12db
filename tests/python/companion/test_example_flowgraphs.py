"""Compiles every example with grcc, and checks what those that need no radio would show."""

import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest
import yaml
from companion_support import EXAMPLES, free_address, in_background, keep_forever, running, teach, wait_until
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import air, band, heart, household, machine
from PyQt5.QtTest import QTest

FLOWGRAPHS = {path.stem: yaml.safe_load(path.read_text()) for path in sorted(EXAMPLES.glob("*.grc"))}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory, companion_environment):
    folder = tmp_path_factory.mktemp("compiled")
    command = [sys.executable, shutil.which("grcc"), "-o", folder, *EXAMPLES.glob("*.grc")]
    subprocess.run(command, env=companion_environment, check=True)
    return folder


@pytest.fixture
def build(qt, compiled):
    """Does what a flowgraph's main() does before it starts."""

    def build_one(name, **parameters):
        module = runpy.run_path(str(compiled / f"{name}.py"))
        graph = module[name](**parameters)
        if "snippets_main_after_init" in module:
            module["snippets_main_after_init"](graph)
        graph.show()
        keep_forever(graph)
        return graph

    return build_one


def tap(graph, plot, port=0):
    """A sink that gets what the plot does."""
    connections = FLOWGRAPHS[type(graph).__name__]["connections"]
    ((name, output),) = [wire[:2] for wire in connections if wire[2:] == [plot, str(port)]]
    is_complex = getattr(graph, plot).input_signature().sizeof_stream_item(0) == gr.sizeof_gr_complex
    sink = blocks.vector_sink_c() if is_complex else blocks.vector_sink_f()
    graph.connect((getattr(graph, name), int(output)), sink)
    return sink


def next_samples(sinks, skipped, count):
    """A row per sink."""
    start = max(sink.nitems_read(0) for sink in sinks) + skipped
    wait_until(lambda: all(sink.nitems_read(0) >= start + count for sink in sinks))
    return np.array([sink.data()[start : start + count] for sink in sinks])


def first_verdicts(graph, count):
    events = graph.panel.widget.events
    wait_until(lambda: len(events.verdicts) >= count)
    return events.verdicts[::-1][:count]


def assert_each_device_has_a_port(verdicts):
    pairs = {(verdict.source, verdict.label) for verdict in verdicts}
    assert sorted(verdict.name for verdict in verdicts) == sorted(2 * household.NAMES)
    assert len(pairs) == len({source for source, _ in pairs}) == 3


@pytest.mark.parametrize("name", FLOWGRAPHS)
def test_compiles_and_says_what_to_watch(compiled, name):
    compile((compiled / f"{name}.py").read_text(), name, "exec")
    assert FLOWGRAPHS[name]["options"]["parameters"]["comment"]


@pytest.fixture(scope="module")
def short_band():
    """The crowded band's first turn, which takes a third of the time to make."""
    heard = band.crowded_band(
        seconds=band.TURN_SECONDS, positions=sparsefusion.AntennaArray.circle(5, 0.25).positions
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(band, "crowded_band", lambda *_, **__: heard)
        yield heard


def test_the_whole_band_is_placed_and_named_and_can_be_renamed(build, short_band):
    graph = build("whole_band")
    panel, truth = graph.panel.widget, {sent.emitter: sent for sent in short_band.transmissions}.values()

    def shown_as(sent):
        placed = (
            each for each in panel.roster if air.degrees_apart(each.latest["azimuth"], sent.azimuth) < 8
        )
        return next((emitter for emitter in placed if emitter.name == sent.label), None)

    with running(graph):
        wait_until(lambda: all(map(shown_as, truth)))
        panel.pick(shown_as(next(sent for sent in truth if sent.label == "hopper")))
        QTest.keyClicks(panel.controls.name, "drone\r")
        wait_until(lambda: "drone" in graph.scanner.taught().labels)
        panel.controls.undo_button.click()
        wait_until(lambda: "drone" not in graph.scanner.taught().labels)


def test_only_the_doorbells_pulses_reach_the_decoder(build, short_band):
    graph = build("one_label")
    sink = tap(graph, "pulses")
    with running(graph):
        wait_until(lambda: sink.nitems_read(0) > 100_000)
    envelope = np.convolve(sink.data(), np.ones(10), "same")
    widths = np.diff(np.flatnonzero(np.diff(envelope > envelope.max() / 2)))[::2] / 250e3
    assert len(widths) >= 6 * 24
    assert np.minimum(abs(widths - 300e-6), abs(widths - 900e-6)).max() < 50e-6


def test_aircraft_replies_are_played_one_by_one(build):
    graph = build("aircraft_replies")
    sink = tap(graph, "pulses")
    with running(graph):
        wait_until(lambda: sink.nitems_read(0) > 100_000)
    envelope = np.array(sink.data())
    pulses = np.flatnonzero(envelope > 0.4 * np.percentile(envelope, 99))
    replies = np.split(pulses, np.flatnonzero(np.diff(pulses) > 24) + 1)
    lengths = np.array([reply[-1] - reply[0] for reply in replies]) / 2.4  # in µs
    assert np.mean(np.minimum(abs(lengths - 64), abs(lengths - 120)) < 3) > 0.9


def test_the_beacons_appear_once_the_jammer_is_cancelled(build):
    graph = build("cancel_jammer")
    sinks = [tap(graph, plot) for plot in ("before", "after")]
    with running(graph):
        before, after = np.abs(np.fft.fft(next_samples(sinks, 20_000, 500))) ** 2  # 500 Hz per bin
    assert sorted(after.argsort()[-2:]) == [60, 390]
    assert np.median(after) < 1e-4 * np.median(before)


@pytest.mark.parametrize("name", ["fm_stations", "fm_echoes"])
def test_fm_stations_each_give_a_clean_tone(build, name):
    graph = build(name)
    sinks = [tap(graph, plot) for plot in ("garble", "station_0", "station_1")]
    with running(graph):
        audio = next_samples(sinks, 4800, 24_000)
    powers = np.abs(np.fft.rfft(audio)) ** 2  # 2 Hz per bin
    tones = 2 * powers.argmax(axis=1)
    purity = [
        row[tone // 2 :: tone // 2][:5].sum() / row.sum() for row, tone in zip(powers, tones, strict=True)
    ]
    assert sorted(tones[1:]) == [440, 1000]
    assert purity[0] < 0.95
    assert min(purity[1:]) > 0.999


def test_the_jammer_is_removed_and_stays_removed_as_it_grows(build):
    def errors(symbols):
        nearest = (np.sign(symbols.real) + 1j * np.sign(symbols.imag)) / np.sqrt(2)
        return np.sqrt(np.mean(np.abs(symbols - nearest) ** 2, axis=1))

    graph = build("remove_jammer")
    sinks = [tap(graph, plot) for plot in ("before", "source_0", "source_1")]
    with running(graph):
        at_first = errors(next_samples(sinks, 20_000, 10_000))
        graph.set_jammer_db(40)
        later = errors(next_samples(sinks, 40_000, 10_000))
    link = at_first.argmin()
    assert at_first[0] > 0.5
    assert at_first[link] < 0.06
    assert later[link] < 0.06


def test_colliding_bursts_are_separated_and_named(build):
    graph = build("colliding_bursts")
    with running(graph):
        verdicts = first_verdicts(graph, 6)
    assert_each_device_has_a_port(verdicts)
    assert max(v.start for v in verdicts[:3]) < min(v.start + v.duration for v in verdicts[:3])
    rows = graph.panel.widget.rows
    assert sorted(row.latest.name for row in rows if row.latest) == sorted(household.NAMES)
    assert [row.level.text() for row in rows if not row.label.text()] == ["idle"]


def test_an_event_named_in_the_panel_names_the_next_one_like_it(build, tmp_path):
    graph = build("teach_on_air")
    panel = graph.panel.widget
    with running(graph):
        (first,) = first_verdicts(graph, 1)
        assert first.label is None
        teach(panel, first, "front door")
        verdicts = first_verdicts(graph, 4)
        panel.teacher.save_button.save(tmp_path / "taught.model")
        wait_until(lambda: panel.teacher.status.text() == "Saved taught.model")
    assert [verdict.label for verdict in verdicts[1:]] == [None, None, "front door"]
    assert sparsefusion.Model.load(tmp_path / "taught.model").labels == ["front door"]


def test_sensor_vectors_name_the_motors_state(build):
    graph = build("sensor_vectors")
    graph.set_samp_rate(20)
    with running(graph):
        verdicts = first_verdicts(graph, 40)
    assert [verdict.label for verdict in verdicts] == 10 * list(machine.STATES)


def test_a_replayed_recording_gives_each_device_a_port(build):
    graph = build("replay_recording")
    with running(graph):
        verdicts = first_verdicts(graph, 6)
    assert len({verdict.source for verdict in verdicts}) == 3
    for earlier in verdicts[:3]:
        (later,) = [verdict for verdict in verdicts[3:] if verdict.source == earlier.source]
        assert later.duration == pytest.approx(earlier.duration, rel=0.15)


def test_both_hearts_come_out_of_the_ecg(build):
    graph = build("ecg")
    sinks = [tap(graph, plot) for plot in ("electrode", "source_0", "source_1", "source_2")]
    graph.throttle.set_sample_rate(20_000)
    with running(graph):
        wait_until(lambda: all(sink.nitems_read(0) >= 16_000 for sink in sinks))
    traces = [sink.data()[:16_000] for sink in sinks]
    hearts = [heart.heartbeats(500, per_minute)[:16_000] for per_minute in (72, 140)]
    likeness = np.abs(np.corrcoef(traces, hearts)[:4, 4:])
    assert likeness[0, 1] < 0.2
    assert likeness[1:].max(axis=0).min() > 0.99


def test_the_building_blocks_part_the_tone_from_the_noise(build):
    graph = build("building_blocks")
    sinks = [tap(graph, plot, port) for plot in ("channels", "sources") for port in (0, 1)]
    with running(graph):
        wait_until(lambda: graph.unmixer.get_A() != [[1, 0], [0, 1]])
        powers = np.abs(np.fft.fft(next_samples(sinks, 60_000, 50_000))) ** 2  # 4 Hz per bin
    tone_share = powers[:, -10_000] / powers.sum(axis=1)
    assert all(0.1 < share < 0.9 for share in tone_share[:2])
    assert sorted(tone_share[2:]) == pytest.approx([0, 1], abs=0.005)


def test_one_process_separates_and_another_names(build, compiled):
    address = free_address()
    graph = build("zeromq_classify", address=address)
    with running(graph), in_background(compiled / "zeromq_separate.py", "--address", address) as publisher:
        verdicts = first_verdicts(graph, 9)
    assert publisher.returncode == 0
    assert_each_device_has_a_port(verdicts[3:])  # a subscriber misses what was sent before it joined


def test_a_flowgraph_with_the_panel_starts_and_closes_as_a_program(compiled, companion_environment):
    program = (
        "import colliding_bursts as example\n"
        "class closing(example.colliding_bursts):\n"
        "    def showEvent(self, _): example.Qt.QTimer.singleShot(1000, self.close)\n"
        "example.main(closing)"
    )
    environment = {**companion_environment, "QT_QPA_PLATFORM": "offscreen"}
    subprocess.run([sys.executable, "-c", program], cwd=compiled, env=environment, check=True, timeout=120)


@pytest.mark.parametrize("name", ["zeromq_separate", "zeromq_classify"])
def test_zeromq_stays_on_loopback(compiled, name):
    assert "address='tcp://127.0.0.1:" in (compiled / f"{name}.py").read_text()


@pytest.mark.parametrize(
    ("name", "calls"),
    [
        ("usrp", ["channels=list(range(0,2))", "set_center_freq(freq, 1)", "set_gain(gain, 1)"]),
        ("rtlsdr", ["driver=rtlsdr", "set_sample_rate(0, samp_rate)", "set_frequency(0, freq)"]),
        ("kraken_sdr", ["krakensdr_source('127.0.0.1', 5000, 5001, 5, (freq / 1e6), [gain] * 5, False)"]),
        ("kraken_sdr_v2", ["source('127.0.0.1', 8091, 8092, 5, (freq / 1e6), gain, True, True, False)"]),
    ],
)
def test_radios_are_set_up_through_their_own_definitions(compiled, name, calls):
    """These are never run."""
    source = (compiled / f"{name}.py").read_text()
    assert [call for call in (*calls, "live=True") if call not in source] == []


def test_one_separated_example_of_each_device_is_enough(build):
    """As the guide to a first flowgraph promises."""
    graph = build("replay_recording")
    with running(graph):
        for verdict in first_verdicts(graph, 3):
            teach(graph.panel.widget, verdict, f"device {verdict.source}")
        wait_until(lambda: len(graph.classifier.taught()) == 3)
        graph.panel.refresh()
        heard = len(graph.panel.widget.events.verdicts)
        later = first_verdicts(graph, heard + 6)[heard:]
    assert [verdict.label for verdict in later] == [f"device {verdict.source}" for verdict in later]
