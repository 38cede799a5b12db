"""Runs the Python examples in an empty folder, and checks what they print."""

import inspect
import re
import runpy
import subprocess
import sys

import numpy as np
import pytest
from companion_support import EXAMPLES, free_address, in_background
from gnuradio import soapy, uhd
from gnuradio.sparsefusion.simulation import aircraft, household

SCRIPTS = EXAMPLES / "python"


@pytest.fixture
def run(tmp_path):
    def run_one(name, *arguments):
        command = [sys.executable, SCRIPTS / f"{name}.py", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True, timeout=120)

    return run_one


def numbers(pattern, text):
    return np.array(re.findall(pattern, text), float)


def assert_each_device_has_a_port(text, at_least):
    pairs = re.findall(r"source (\d)  (\S+)", text)[-at_least:]
    assert len(pairs) == at_least
    assert sorted(name for _, name in set(pairs)) == sorted(household.NAMES)
    assert len({port for port, _ in pairs}) == 3


def test_whole_band(run):
    heard = re.findall(r"([\d.]+) MHz +(\d+)° +source (\d+) +(.+)", run("whole_band"))
    for shared in "FM link", "QPSK link":
        frequencies, azimuths, sources = np.array([row[:3] for row in heard if row[3] == shared], float).T
        assert np.ptp(frequencies) < 0.01
        assert len(set(azimuths)) == len(set(sources)) == 2


def test_one_label(run):
    garbled, codes = (line.split(":")[1].split() for line in run("one_label").splitlines())
    assert codes == 6 * codes[:1]
    assert codes[0] not in garbled


def test_aircraft_replies(run, tmp_path):
    run("aircraft_replies")
    words = ["dump1090-mutability", "--ifile", tmp_path / "sky_2400k.cu8", "--raw", "--no-fix"]
    decoded = set(re.findall(r"\*(\w+);", subprocess.check_output(words, text=True).lower()))
    sent = {reply.message for reply in aircraft.sky(seconds=0.1).transmissions if reply.message}
    assert len(decoded & sent) > 0.9 * len(sent)


def test_cancel_jammer(run):
    assert run("cancel_jammer").splitlines() == ["before:", f"after: {' '.join(household.NAMES)}"]


@pytest.mark.parametrize("name", ["fm_stations", "fm_echoes"])
def test_fm_stations(run, name):
    tones, shares = numbers(r"(\d+) Hz, with ([\d.]+)%", run(name)).T
    assert sorted(tones) == [440, 1000]
    assert min(shares) > 99


def test_remove_jammer(run):
    before, after = numbers(r"(\S+) dB", run("remove_jammer"))
    assert before < -20
    assert after > 15


def test_colliding_bursts(run):
    text = run("colliding_bursts")
    assert len(text.splitlines()) == 9
    assert_each_device_has_a_port(text, 9)


def test_teach_on_air(run):
    events = re.findall(r"(\w+) device (\d)\n", run("teach_on_air"))
    assert events == [(verb, number) for verb in ("learnt", "heard", "heard") for number in "123"]


def test_sensor_vectors(run):
    lines = [line.split(": named ") for line in run("sensor_vectors").splitlines()]
    assert len(lines) == 8
    assert [named for _, named in lines] == [state for state, _ in lines]


def test_replay_recording_writes_the_sources_and_overwrites_nothing(run, tmp_path):
    rng = np.random.default_rng(0)
    sent = rng.choice([1, -1, 1j, -1j], (100_000, 2))
    (sent @ [[1, 0.6j], [0.8, -1]]).astype(np.complex64).tofile(tmp_path / "array.cf32")
    run("replay_recording", "array.cf32", "--channels", "2")
    with pytest.raises(subprocess.CalledProcessError):
        run("replay_recording")
    sources = [np.fromfile(tmp_path / f"source-{port}.cf32", np.complex64) for port in (0, 1)]
    assert np.abs(np.corrcoef(sources, sent.T)[:2, 2:]).max(axis=0).min() > 0.99


def test_ecg(run):
    assert sorted(numbers(r"(\d+) peaks", run("ecg"))) == pytest.approx([72, 140, 3000], abs=3)


def test_building_blocks(run):
    likeness = numbers(r"(\S+) with the QPSK, (\S+) with the FM", run("building_blocks"))
    assert likeness.max(axis=0).min() > 0.98


def test_zeromq(run):
    address = free_address()
    with in_background(SCRIPTS / "zeromq_separate.py", "--address", address):
        text = run("zeromq_classify", "--address", address)
    # The subscriber may join and leave in the middle of a transmission.
    whole = [line for line in text.splitlines() if 0.5 < float(line.split()[0]) < 4.5]
    assert_each_device_has_a_port("\n".join(whole), 6)


def test_the_radios_script_offers_each_radio(run):
    assert "{usrp,rtlsdr,kraken,kraken2}" in run("radios", "--help")


@pytest.mark.parametrize(("function", "source"), [("usrp", uhd.usrp_source), ("rtlsdr", soapy.source)])
def test_the_radios_script_calls_methods_that_the_sources_have(function, source):
    """It is read, never run."""
    text = inspect.getsource(runpy.run_path(str(SCRIPTS / "radios.py"))[function])
    methods = set(re.findall(r"radio\.(\w+)\(", text))
    assert methods
    assert methods <= set(dir(source))
