import csv
import re
import tracemalloc
from dataclasses import replace
from pathlib import Path

import edfio
import numpy as np
import pytest
import sigmf
import soundfile
from command_samples import RATE, likeness, radio_mixture, read, real_mixture, recovers, save_sigmf
from gnuradio.sparsefusion.command import preparation, whole_fit
from gnuradio.sparsefusion.command.estimates import Estimate, EstimateLog
from gnuradio.sparsefusion.command.flowgraph import Flowgraph
from gnuradio.sparsefusion.command.main import main
from gnuradio.sparsefusion.command.separation import Separation
from gnuradio.sparsefusion.command.sources_file import SourcesFile
from gnuradio.sparsefusion.command.tuning import Tuning
from gnuradio.sparsefusion.estimators import SourceSeparation
from scipy.signal import fftconvolve

SENT, RECEIVED = radio_mixture()
SOURCES, LEADS = real_mixture()


def last_mixing(path, channels):
    rows = list(csv.reader(Path(path).read_text().splitlines()))
    return np.array([[complex(cell) for cell in row[3:]] for row in rows[-channels:]])


def test_iq_is_counted_and_keeps_its_rate_frequency_and_time(run):
    capture = {"sample_start": 0, "frequency": 433.92e6, "datetime": "2024-05-01T12:00:00.500000Z"}
    save_sigmf("array", RECEIVED, captures=[capture])
    assert "2 sources from 3 channels" in run("separate array.sigmf-meta array.sigmf-data -o out")
    result = sigmf.fromfile("out/array.sigmf-meta")
    result.validate()
    assert result.sample_rate == RATE
    assert result.get_captures() == [{f"core:{key}": value for key, value in capture.items()}]
    found = result.read_samples()
    assert found.shape == SENT.shape
    assert recovers(found, SENT)
    rebuilt = found[-3000:] @ last_mixing("out/array.mixing.csv", 3).T
    assert np.linalg.norm(rebuilt - RECEIVED[-3000:]) < 0.1 * np.linalg.norm(rebuilt)


def test_iq_gives_the_same_sources_in_every_format(run):
    save_sigmf("a", RECEIVED)
    RECEIVED.tofile("b.cf32")
    np.save("c.npy", RECEIVED)
    soundfile.write("d.wav", RECEIVED.view(np.float32), RATE, "FLOAT")
    for number, channel in enumerate(RECEIVED.T):
        channel.tofile(f"e{number}.cf32")
    run("separate a.sigmf-meta b.cf32 c.npy --num-channels 3 -o out -j 1")
    run("separate d.wav --iq -o out")
    run("separate --join e0.cf32 e1.cf32 e2.cf32 -o out")
    for name in "b.sigmf-meta", "c.npy", "d.wav", "e0.sigmf-meta":
        np.testing.assert_array_equal(read(f"out/{name}", iq=True).load(), read("out/a.sigmf-meta").load())


def test_real_signals_give_the_same_sources_in_every_format(run):
    Path("in").mkdir()
    save_sigmf("in/x", LEADS, 100)
    np.save("in/x.npy", LEADS)
    np.savetxt("in/x.csv", np.column_stack([np.arange(len(LEADS)) / 100, LEADS]), delimiter=",")
    soundfile.write("in/x.wav", LEADS, 100, "PCM_24")
    edfio.Edf([edfio.EdfSignal(lead, 100) for lead in LEADS.T]).write("in/x.edf")
    edfio.Bdf([edfio.BdfSignal(lead, 100) for lead in LEADS.T]).write("in/x.bdf")
    run("separate in -o out -j 1")
    expected = np.load("out/x.npy")
    assert recovers(expected, SOURCES)
    rebuilt = expected @ last_mixing("out/x.npy.mixing.csv", 3).real.T
    np.testing.assert_allclose(rebuilt, LEADS - LEADS.mean(axis=0), atol=1e-6)
    for suffix in "sigmf-meta", "csv", "wav", "edf", "bdf":
        assert read(f"out/x.{suffix}").rate == 100
        np.testing.assert_allclose(read(f"out/x.{suffix}").load(), expected, atol=2e-3)


def test_an_edf_loses_a_source_and_keeps_names_annotations_and_triggers(run):
    trigger = edfio.EdfSignal(np.arange(4000.0) % 7, 100, label="Status")
    leads = [
        edfio.EdfSignal(lead, 100, label=f"C{n}", physical_dimension="uV") for n, lead in enumerate(LEADS.T)
    ]
    notes = (edfio.EdfAnnotation(1.5, 2.0, "eyes closed"),)
    edfio.Edf([leads[0], trigger, *leads[1:]], annotations=notes).write("x.edf")
    run("separate x.edf -o sources")
    assert edfio.read_edf("sources/x.edf").labels == ("Status", "source 0", "source 1", "source 2")
    blink = likeness(read("sources/x.edf").load(), SOURCES)[2].argmax()

    run(f"separate x.edf -o clean --remove {blink}")
    clean = edfio.read_edf("clean/x.edf")
    assert (clean.labels, clean.annotations) == (("C0", "Status", "C1", "C2"), notes)
    assert clean.signals[0].physical_dimension == "uV"
    np.testing.assert_array_equal(clean.get_signal("Status").digital, trigger.digital)
    removed = LEADS - read("clean/x.edf").load()
    assert likeness(removed, SOURCES)[2].min() > 0.98
    assert likeness(read("clean/x.edf").load(), SOURCES)[2].max() < 0.1


def test_a_jammer_is_removed_from_iq(run):
    save_sigmf("x", RECEIVED)
    run("separate x.sigmf-meta -o sources --split")
    jammer = int(not recovers(read("sources/x.0.sigmf-meta").load(), SENT[:, :1]))
    run(f"separate x.sigmf-meta -o clean --remove {jammer}")
    alike = likeness(read("clean/x.sigmf-meta").load(), SENT)
    assert alike.shape == (2, 3)
    assert alike[0].max() < 0.1
    assert alike[1].min() > 0.98


@pytest.mark.parametrize("options", ["--sources 3", "--remove 1"])
def test_a_real_recording_too_large_for_memory_is_fitted_on_an_excerpt(run, monkeypatch, options):
    np.save("x.npy", real_mixture(40_000)[1])
    run(f"separate x.npy -o whole {options}")
    monkeypatch.setattr(preparation, "MOST_FITTED_VALUES", 3 * 64 * 400)
    monkeypatch.setattr(whole_fit, "VALUES_PER_PASS", 9000)
    assert "on 25,600 samples spread over it" in run(f"separate x.npy -o out {options}")
    np.testing.assert_allclose(np.load("out/x.npy"), np.load("whole/x.npy"), atol=0.02)


def test_delays_leave_no_seam_between_passes(monkeypatch):
    np.save("x.npy", LEADS)
    monkeypatch.setattr(whole_fit, "VALUES_PER_PASS", 3000)
    fit = whole_fit.MatrixFit(np.eye(3), np.eye(3), np.zeros(3), np.array([0, 63.5, -20.2]), True)
    prepared = preparation.Prepared(LEADS, [], None, 0, 0, None)
    cleaned = whole_fit.apply(fit, [1, 2], read("x.npy"), prepared, Path("scratch"))
    np.testing.assert_allclose(cleaned.read(0, len(LEADS)), fit.without(LEADS, [1, 2]), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("real.npy", "--window 1000"),
        ("real.npy", "--leave-out moved"),
        ("real.npy", "--format cu8"),
        ("real.npy", "--trim"),
        ("real.npy", "--align --taps 64"),
        ("iq.npy", "--high-pass 1"),
        ("iq.npy", "--leave-out bad"),
    ],
)
def test_an_option_that_does_not_apply_is_named(capsys, name, option):
    np.save("real.npy", LEADS)
    np.save("iq.npy", RECEIVED[:2000])
    assert main(["separate", name, "-o", "out", *option.split()]) == 0
    assert f"{option.split()[0]} does not apply" in capsys.readouterr().err


def test_a_solver_that_did_not_converge_is_reported_from_a_worker(capsys, monkeypatch):
    solve = whole_fit.fit
    monkeypatch.setattr(whole_fit, "fit", lambda *given: solve(*given)._replace(converged=False))
    for name in "ab":
        np.save(name, LEADS)
    assert main(["separate", ".", "-o", "out", "-j", "2"]) == 0
    assert re.findall(r"(\w).npy: the solver did not converge", capsys.readouterr().err) == ["a", "b"]


def test_estimates_take_no_memory_while_they_wait():
    with Path("scratch").open("w+b") as scratch:
        log = EstimateLog(scratch)
        for sample in range(2000):
            if sample == 1000:  # once Python's own caches have filled
                tracemalloc.start()
            log.add(Estimate(sample, np.eye(3, dtype=complex), np.zeros(3)))
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert held < 1000 * 50  # one matrix alone takes 144 bytes
        assert [estimate.sample for estimate in log] == list(range(2000))


@pytest.mark.parametrize("bandwidth", [7e3, 50e3, 170e3])
def test_tuning_keeps_one_channel_in_step_and_at_its_level(bandwidth):
    time = np.arange(60_000) / RATE
    wanted = np.exp(-(((time - 0.1) / 0.003) ** 2))
    near = -30e3 + 0.63 * bandwidth
    neighbour = np.exp(2j * np.pi * near * time) * np.hanning(len(time))
    path = save_sigmf(
        "x", wanted * np.exp(-2j * np.pi * 30e3 * time) + neighbour, captures=[{"frequency": 1e6}]
    )
    graph, stretches = Flowgraph(read(path), Tuning(-30e3, bandwidth)), []
    graph.drain(graph.channels, lambda ports: stretches.append(ports[0].copy()))
    graph.run()
    assert graph.tuned.captures[0].frequency == 970e3
    expected = wanted[:: (step := round(RATE / graph.tuned.rate))][: len(time) // step]
    np.testing.assert_allclose(np.abs(np.concatenate(stretches)), expected, atol=3e-3)


def test_one_channel_of_a_crowded_band_is_separated(run):
    sent, received = radio_mixture(20_000, channels=2)
    time = np.arange(4 * len(sent))[:, np.newaxis] / RATE
    crowd = np.exp(2j * np.pi * 70e3 * time) * [1, 1j] + np.exp(2j * np.pi * 20e3 * time) * [1, -1]
    save_sigmf("x", received.repeat(4, axis=0) * np.exp(-2j * np.pi * 60e3 * time) + crowd)
    run("separate x.sigmf-meta -o out --offset -60k --bandwidth 50k --sources 2")
    result = read("out/x.sigmf-meta")
    assert result.rate == RATE / 4
    assert likeness(result.load(), sent).max(axis=1).min() > 0.9


@pytest.mark.parametrize("seed", range(5))
def test_ports_that_wake_late_are_filled_in_with_zeros(seed):
    rng = np.random.default_rng(seed)
    ports = rng.standard_normal((5, 150_000)).astype(np.float32)
    for port, wakes in zip(ports, [*rng.integers(150_000, size=4), 150_000], strict=True):
        port[:wakes] = 0
    with SourcesFile(Path("scratch"), ports.dtype) as file:
        for stretch in np.split(ports, np.unique(rng.integers(1, 150_000, size=9)), axis=1):
            file.append(list(stretch))
        np.testing.assert_array_equal(file.finish().read(0, 150_000), ports[:4].T)


def test_a_rerun_does_not_take_its_results_for_recordings(run):
    save_sigmf("x", RECEIVED)
    assert run("separate . -o out") == run("separate . -o out")


def test_a_retune_in_the_metadata_starts_a_fresh_estimate(run):
    retune = 21_001
    captures = [{"sample_start": 0, "frequency": 1e6}, {"sample_start": retune, "frequency": 2e6}]
    save_sigmf("x", np.vstack([RECEIVED[:retune], RECEIVED[retune:, [1, 0, 2]]]), captures=captures)
    run("separate x.sigmf-meta -o out")
    assert f"\n{retune}," in Path("out/x.mixing.csv").read_text()
    assert recovers(read("out/x.sigmf-meta").load()[retune:], SENT[retune:])


@pytest.mark.parametrize("scale", [1e-6, 1e4])
def test_an_edf_keeps_its_precision_in_any_unit(run, scale):
    edfio.Edf([edfio.EdfSignal(lead * scale * 50, 100) for lead in LEADS.T]).write("x.edf")
    run("separate x.edf -o out")
    assert recovers(read("out/x.edf").load(), SOURCES)


@pytest.mark.parametrize("kind", ["iq", "real"])
def test_alignment_can_be_turned_on_and_off(run, kind):
    rng = np.random.default_rng(0)
    sent = np.repeat(rng.choice([-1, 1], (20_000, 2)), 2, axis=0) + 0.3 * rng.standard_normal((40_000, 2))
    channels = sent @ [[1, 0.8, 0.3, -0.6], [0.2, -0.7, 1, 0.8]] + 0.02 * rng.standard_normal((40_000, 4))
    channels[:, 2] = np.roll(channels[:, 2], 3)
    np.save("x.npy", channels + 1j * np.roll(channels, 1000, axis=0) if kind == "iq" else channels)
    for switch, delay in ("--align", 3), ("--no-align", 0):
        run("separate x.npy -o out", switch)
        rows = list(csv.DictReader(Path("out/x.npy.mixing.csv").read_text().splitlines()))
        assert [float(row["delay"]) for row in rows[-4:]] == pytest.approx([0, 0, delay, 0], abs=0.1)


@pytest.mark.parametrize("settings", [{}, {"n_sources": 2, "method": "sobi"}, {"n_sources": "auto"}])
def test_a_whole_fit_finds_what_the_estimator_does(run, settings):
    np.save("x.npy", LEADS)
    run("separate x.npy -o out", *(f"--{key.removeprefix('n_')}={value}" for key, value in settings.items()))
    estimator = SourceSeparation(**settings)
    expected = estimator.fit_transform(LEADS) * np.abs(estimator.mixing_).max(axis=0)
    np.testing.assert_allclose(np.load("out/x.npy"), expected, atol=1e-9)


def test_a_bdf_is_split_into_a_file_per_source(run):
    signals = [edfio.BdfSignal(lead, 100, label=f"C{n}") for n, lead in enumerate(LEADS.T)]
    edfio.Bdf([*signals, edfio.BdfSignal(np.arange(4000.0) % 7, 100, label="Status")]).write("x.bdf")
    run("separate x.bdf -o out --split")
    for number in range(3):
        assert edfio.read_bdf(f"out/x.{number}.bdf").labels == ("Status", f"source {number}")
    assert recovers(read(*sorted(Path("out").glob("*.bdf"))).load(), SOURCES)


def test_an_edf_far_from_zero_keeps_its_precision(run):
    edfio.Edf([edfio.EdfSignal(lead + 1e6, 100) for lead in LEADS.T]).write("x.edf")
    run("separate x.edf -o out")
    assert recovers(read("out/x.edf").load(), SOURCES)


def test_sound_in_a_room_gets_filters_in_one_pass_or_many(run, monkeypatch):
    rng, length = np.random.default_rng(0), 48_000
    voices = rng.standard_normal((2, 1, length)) * rng.random((2, 1, length // 800)).repeat(800, axis=2) ** 4
    paths = rng.standard_normal((2, 2, 60)) * np.exp(-np.arange(60) / 15) / 30
    heard = fftconvolve(voices, paths, axes=2)[..., :length]  # by voice and microphone
    soundfile.write("x.wav", heard.sum(axis=0).T, 8000, "FLOAT")
    assert "filters" not in run("separate x.wav -o out --taps 1")
    assert "by filters of" in run("separate x.wav -o out --remove 0 --report page.html")
    cleaned = read("out/x.wav").load()
    assert min(np.linalg.norm(cleaned - voice.T) / np.linalg.norm(voice) for voice in heard) < 0.3

    recording = read("x.wav")
    prepared = preparation.Preparation().prepare(recording)
    monkeypatch.setattr(whole_fit, "VALUES_PER_PASS", 1)
    fit = whole_fit.fit(recording, prepared, Separation())
    passes = whole_fit.apply(fit, [0], recording, replace(prepared, whole=None), Path("scratch"))
    np.testing.assert_allclose(passes.read(0, length), cleaned, atol=1e-5)


@pytest.mark.parametrize("delay", [0, 3])
def test_removing_a_jammer_keeps_the_noise_and_what_lies_under_it(run, delay):
    rng = np.random.default_rng(0)
    noise, jammer = np.split(rng.standard_normal((40_000, 10)).view(complex), [4], axis=1)
    chips = rng.choice([-1, 1], (20_000, 1)).repeat(2, axis=0)
    kept = noise + 0.1 * chips * [1, 1j, -1, 1]
    jamming = 10 * fftconvolve(jammer, np.hanning(5)[:, np.newaxis], "same") * [1, -1, 1j, -1j]
    received = kept + jamming
    received[:, 2] = np.roll(received[:, 2], delay)
    save_sigmf("x", received)
    assert "4 channels without 1 of 1 source," in run("separate x.sigmf-meta -o out --remove 0")
    cleaned = read("out/x.sigmf-meta").load()
    assert np.diag(likeness(cleaned, kept)).min() > 0.8  # the noise along the jammer goes with it
    assert likeness(cleaned, chips).max() > 0.05
