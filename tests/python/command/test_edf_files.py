"""edfio is the reference for reading and for writing."""

from dataclasses import replace
from datetime import date, datetime, time
from pathlib import Path

import edfio
import numpy as np
import pytest
from command_samples import read, real_mixture, recovers
from gnuradio.sparsefusion.recordings.recording import Array

SOURCES, LEADS = real_mixture()


def saved(*edits, notes=(), **header):
    signals = [
        edfio.EdfSignal(lead, 100, label=f"C{n}", physical_range=(-7, 7)) for n, lead in enumerate(LEADS.T)
    ]
    content = edfio.Edf(
        signals, annotations=[edfio.EdfAnnotation(*note) for note in notes], **header
    ).to_bytes()
    for before, after in edits:
        assert before in content
        content = content.replace(before, after)
    Path("x.edf").write_bytes(content)
    return "x.edf"


def test_values_times_and_annotations_agree_with_edfio():
    header = {"recording": edfio.Recording(startdate=date(2024, 5, 1)), "starttime": time(12, 0, 0, 250_000)}
    recording = read(saved(notes=[(1.5, 2, "geöffnet"), (0.25, None, "start")], **header))
    expected = np.column_stack([signal.data for signal in edfio.read_edf("x.edf").signals])
    np.testing.assert_allclose(recording.samples.read(150, 777), expected[150:927], atol=1e-6)
    assert recording.captures[0].time == datetime(2024, 5, 1, 12, 0, 0, 250_000)
    assert [(a.sample, a.count, a.label) for a in recording.annotations] == [
        (25, 0, "start"),
        (150, 200, "geöffnet"),
    ]
    recording.write(recording, Path("y.edf"))
    assert Path("y.edf").read_bytes()[:256] == Path("x.edf").read_bytes()[:256]
    assert edfio.read_edf("y.edf").annotations == edfio.read_edf("x.edf").annotations


@pytest.mark.parametrize("scale", [1e-15, 3e-11, 1e-3, 1e9])
@pytest.mark.parametrize("names", [("C0", "C1", "C2"), ("a", "b", "c")])
def test_values_are_written_at_full_resolution_in_any_unit(scale, names):
    ends = [f"{sign * 7 * scale:.1e}".ljust(8).encode() for sign in (-1, 1)]
    recording = read(saved((b"-7      ", ends[0]), (b"7       " * 3, ends[1] * 3)))
    values = 40 * scale * LEADS  # beyond the header's range
    recording.write(replace(recording, samples=Array(values), channels=names), Path("y.edf"))
    written = np.column_stack([signal.data for signal in edfio.read_edf("y.edf").signals])
    np.testing.assert_allclose(written, values, atol=1e-4 * np.abs(values).max())


def test_a_cleaned_edf_in_tesla_keeps_its_signals(run):
    saved((b"-7      ", b"-2e-11  "), (b"7       " * 3, b"2e-11   " * 3))
    run("separate x.edf -o out")
    assert recovers(1e11 * read("out/x.edf").load(), SOURCES)
    run("separate x.edf -o out --remove 0")
    assert min(len(set(signal.digital)) for signal in edfio.read_edf("out/x.edf").signals) > 300


def test_a_latin_1_annotation_is_read_and_kept(run):
    assert (
        read(saved((b"geXff", b"ge\xf6ff"), notes=[(1, None, "geXffnet")])).annotations[0].label == "geöffnet"
    )
    run("separate x.edf -o out --remove 0")
    assert b"ge\xf6ffnet" in Path("out/x.edf").read_bytes()


def test_a_placeholder_channel_is_set_aside_and_kept(run):
    saved((b"32767   " * 4, b"32767   -32768  " + b"32767   " * 2))
    assert "2 sources from 2 channels (not C1)" in run("separate x.edf -o out")
    before, after = (edfio.read_edf(name).get_signal("C1").digital for name in ("x.edf", "out/x.edf"))
    np.testing.assert_array_equal(after, before)


def test_the_gaps_of_an_interrupted_recording_move_its_annotations():
    later = [(b"+%d\x14\x14" % second, b"+%d\x14\x14" % (second + 50)) for second in range(20, 40)]
    recording = read(saved((b"EDF+C", b"EDF+D"), *later, (b"+25.5", b"+75.5"), notes=[(25.5, 1, "blink")]))
    assert [(segment.sample, segment.lost) for segment in recording.segments] == [(0, 0), (2000, 5000)]
    assert (recording.annotations[0].sample, recording.annotations[0].count) == (2550, 100)
