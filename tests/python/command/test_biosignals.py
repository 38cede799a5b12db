import re
from pathlib import Path

import edfio
import numpy as np
import pytest
from command_samples import read, recovers
from gnuradio.sparsefusion.biosignals import excerpt, good_stretches
from gnuradio.sparsefusion.command.main import main
from gnuradio.sparsefusion.electrodes import place, scalp_positions
from gnuradio.sparsefusion.simulation.eeg import NAMES, RATE, simulate

EEG = simulate()


def save_edf(path, leads, notes=(), names=NAMES):
    signals = [
        edfio.EdfSignal(lead, RATE, label=f"EEG {n}-REF") for n, lead in zip(names, leads.T, strict=True)
    ]
    edfio.Edf(signals, annotations=[edfio.EdfAnnotation(*note) for note in notes]).write(path)


def cleaned(run, name, *options):
    summary = run("separate -o sources", name, *options)
    run("separate -o clean --remove", EEG.blink_source(read(f"sources/{name}").load()), name, *options)
    return read(f"clean/{name}").load(), summary


@pytest.mark.parametrize("name", ["x.edf", "x.npy"])
def test_blinks_leave_a_drifting_recording_and_the_drift_stays(run, name):
    save_edf("x.edf", EEG.leads)
    np.save("x.npy", EEG.leads)
    leads, summary = cleaned(run, name, "--rate", RATE)
    assert "fitted above 1 Hz" in summary
    assert EEG.blink_left(leads) < 5
    np.testing.assert_allclose(leads.mean(axis=0), EEG.leads.mean(axis=0), atol=0.05)
    assert np.corrcoef(leads[:, -1], EEG.leads[:, -1])[0, 1] > 0.95
    assert "above" not in run("separate -o out --high-pass 0 --rate", RATE, name)


@pytest.mark.parametrize("kind", ["many", "with edges"])
def test_slow_sources_of_other_sensors_are_no_drift(run, kind):
    rng, time = np.random.default_rng(0), np.arange(6000) / 100
    sources = np.sin(np.outer(time, [0.4, 0.7, 1, 1.5, 1.9, 2.3]))
    if kind == "with edges":
        sources = np.column_stack([sources[:, 2], np.sign(sources[:, 3]), time % 1.3])
    channels = sources @ np.linalg.qr(rng.standard_normal((len(sources.T),) * 2))[0]
    np.save("x.npy", channels + 0.003 * rng.standard_normal(channels.shape))
    assert "above" not in run("separate x.npy -o out --rate 100")
    assert recovers(np.load("out/x.npy"), sources)


@pytest.mark.parametrize(
    ("label", "options"), [("BAD_move", ""), ("moved", "--leave-out Mov"), ("x", "--leave-out 20-26")]
)
def test_a_bad_stretch_does_not_touch_the_fit(run, label, options):
    spoilt = EEG.leads.copy()
    spoilt[20 * RATE : 26 * RATE] += 300 * np.random.default_rng(0).laplace(size=(6 * RATE, len(NAMES)))
    gains = []
    for leads in EEG.leads, spoilt:
        save_edf("x.edf", leads, [(20, 6, label)])
        assert "without 6 s marked bad" in run(f"separate x.edf -o out {options}")
        gains.append(np.loadtxt("out/x.edf.mixing.csv", delimiter=",", skiprows=1, usecols=range(3, 8)))
    np.testing.assert_allclose(*gains, atol=0.02)
    assert read("out/x.edf").length == len(spoilt)


@pytest.mark.parametrize("seed", range(5))
def test_stretches_agree_with_a_mask(seed):
    rng, is_good = np.random.default_rng(seed), np.ones(1000, bool)
    bad = [(start, start + rng.integers(3) * 40) for start in rng.integers(1100, size=12)]
    for start, end in bad:
        is_good[start:end] = False
    good = good_stretches(1000, bad)
    np.testing.assert_array_equal(
        np.concatenate([np.arange(*each) for each in good]), np.flatnonzero(is_good)
    )
    assert not any(first < start < end for first, end in good for start, _ in bad)
    chosen = np.concatenate([np.arange(*each) for each in excerpt(good, 200, 8)])
    assert is_good[chosen].all()
    assert (len(set(chosen)), chosen[0], chosen[-1] + 1) == (200, good[0][0], good[-1][1])


def test_electrodes_lie_where_the_system_defines_them():
    def degrees(first, second):
        return np.degrees(np.arccos(place(first) @ place(second)))

    for arc in "NZ FPZ AFZ FZ FCZ CZ CPZ PZ POZ OZ IZ", "T9 T7 C5 C3 C1 CZ C2 C4 C6 T8 T10":
        assert list(map(degrees, names := arc.split(), names[1:])) == pytest.approx([18] * 10)
    for arc in "F7 F5 F3 F1 FZ F2 F4 F6 F8", "FPZ FP1 AF7 F7 FT7 T3 TP7 T5 PO7 O1 OZ":
        assert np.ptp(list(map(degrees, names := arc.split(), names[1:]))) < 1e-9
    assert list(np.sign(place("F3"))) == [-1, 1, 1]


def test_only_referenced_standard_names_get_a_map():
    names = ["EEG Fp1-REF", "ECG", "Fc5.", "cz", "O2-A1", "T3-A2"]
    assert list(scalp_positions(names)) == [0, 2, 3, 4, 5]
    assert not scalp_positions(["Fp1-F7", "F7-T7", "T7-P7", "P7-O1", "Fp2-F8"])
    assert not scalp_positions(["Cz", "channel 1", "x", "y"])


def test_the_report_has_a_card_for_each_source(run):
    save_edf("x.edf", EEG.leads, names=[*NAMES[:-1], "<b>"])
    run("separate x.edf -o out --remove 1 --report page.html")
    page = Path("page.html").read_text()
    for title in "Scalp map", "Spectrum", "Close-up", "Cleaned":
        assert page.count(f'aria-label="{title}"') == len(NAMES)
    assert sum(map(float, re.findall(r'meter value="(.*?)"', page))) == pytest.approx(1, abs=0.05)
    assert (page.count('class="source removed"'), page.count("EEG <b>")) == (1, 0)


def test_electrodes_with_no_rate_get_a_remark(capsys):
    np.savetxt("x.csv", EEG.leads[:500], "%.2f", ",", header=",".join(NAMES))
    assert main(["separate", "x.csv", "-o", "out"]) == 0
    assert "--rate" in capsys.readouterr().err
