"""What SigMF metadata means, and that results keep it."""

import hashlib
import json
from datetime import datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import pytest
import sigmf
from command_samples import radio_mixture, read, save_sigmf
from gnuradio.sparsefusion.command.tuning import Tuning
from gnuradio.sparsefusion.recordings import ReadOptions, find_recordings
from gnuradio.sparsefusion.recordings.stream import stream

IQ = radio_mixture(6000)[1]
NOON = datetime(2024, 5, 1, 12, tzinfo=timezone.utc)
POINTS = [{"point": [0, 0.1 * n, 0]} for n in range(3)]
PLACE = {"type": "Point", "coordinates": [8.5, 47.4]}


def at(seconds, digits=9):
    return f"2024-05-01T12:00:{seconds:0{digits + 3}.{digits}f}Z"


def adding(path, fields=(), capture=(), annotation=()):
    """Fields outside the core namespace."""
    metadata = json.loads(path.read_text())
    metadata["global"].update(fields)
    for section, more in ("captures", capture), ("annotations", annotation):
        for entry in metadata[section]:
            entry.update(more)
    path.write_text(json.dumps(metadata))
    return path


def collection(*streams, **fields):
    names = [{"name": path.stem} for path in streams]
    path = Path("all.sigmf-collection")
    path.write_text(json.dumps({"collection": {"core:streams": names} | fields}))
    return path


@pytest.mark.parametrize(
    ("centre", "edges", "band"),
    [
        (200e3, (80e3, 90e3), (-120e3, -110e3)),
        (433e6, (433.01e6, 433.02e6), (10e3, 20e3)),
        (433e6, (10e3, 20e3), (10e3, 20e3)),
        (100e3, (-10e3, 20e3), (-10e3, 20e3)),
        (0, (20e3, 10e3), (10e3, 20e3)),
    ],
)
def test_edges_are_on_the_air_unless_they_cannot_be(centre, edges, band):
    note = {"sample_start": 0, "freq_lower_edge": edges[0], "freq_upper_edge": edges[1]}
    assert (
        read(save_sigmf("x", IQ, captures=[{"frequency": centre}], annotations=[note])).annotations[0].band
        == band
    )


def test_a_jump_of_the_global_index_is_a_gap(run):
    captures = [
        {"sample_start": 0, "global_index": 700, "frequency": 1e6, "datetime": at(0)},
        {"sample_start": 1000, "global_index": 1700},
        {"sample_start": 3001, "global_index": 503_701},
    ]
    recording = read(save_sigmf("x", IQ, captures=captures))
    later = NOON + timedelta(seconds=2.012004)
    starts = [(c.sample, c.start.frequency, c.start.time) for c in stream(recording, 800) if c.start]
    assert starts == [(0, 1e6, NOON), (3001, 1e6, later)]
    run("separate x.sigmf-meta -o out --bandwidth 100k")
    assert [(s.sample, s.lost) for s in read("out/x.sigmf-meta").segments] == [(0, 0), (1500, 250_000)]


def test_a_gap_with_no_clock_starts_a_fresh_estimate(run):
    save_sigmf("x", IQ, captures=[{"sample_start": 0}, {"sample_start": 3001, "global_index": 9000}])
    run("separate x.sigmf-meta -o out")
    assert "\n3001," in Path("out/x.mixing.csv").read_text()


@pytest.mark.parametrize(("digits", "missing"), [(9, 1), (6, 9), (3, 9000)])
def test_only_a_time_that_its_rounding_cannot_explain_is_a_gap(digits, missing):
    captures = [
        {"sample_start": n, "datetime": at((n + missing * (n > 5000)) / 2.4e6, digits)}
        for n in range(0, 6000, 701)
    ]
    assert [s.sample for s in read(save_sigmf("x", IQ, 2.4e6, captures=captures)).segments] == [0, 5608]


@pytest.mark.parametrize(
    ("first", "written", "found"),
    [(1000, [500, 990, 1500], [(0, 10), (500, 20)]), (0, [1500, 2000], [(1500, 20), (2000, 20)])],
)
def test_the_offset_has_one_meaning_in_a_file(first, written, found):
    notes = [{"sample_start": start, "sample_count": 20} for start in written]
    recording = read(save_sigmf("x", IQ, captures=[{"sample_start": first}], annotations=notes, offset=1000))
    assert [(note.sample, note.count) for note in recording.annotations] == found


def test_an_offset_with_two_meanings_is_refused():
    notes = [{"sample_start": 90_100}]
    with pytest.raises(ValueError, match="counts from core:offset"):
        read(save_sigmf("x", IQ, captures=[{"sample_start": 0}], annotations=notes, offset=90_000))


def test_a_frequency_of_zero_is_a_frequency():
    baseband, radio = (save_sigmf(f"x{hz}", IQ, captures=[{"frequency": hz}]) for hz in (0, 1000))
    assert Tuning(20e3, 10e3).describe(read(baseband)).captures[0].frequency == 20e3
    with pytest.raises(ValueError, match="centre frequencies"):
        read(baseband, radio)


def test_a_collections_streams_start_when_they_say():
    early = save_sigmf("a", IQ[:, 0], captures=[{"datetime": at(0)}], annotations=[{"sample_start": 300}])
    late = save_sigmf("b", IQ[250:, 1], captures=[{"datetime": at(0.001)}])
    with pytest.raises(ValueError, match=r"start at different times.*--trim"):
        read(collection(early, late))
    recording = read(collection(early, late), trim=True)
    np.testing.assert_array_equal(recording.load(), IQ[250:, :2])
    assert (recording.captures[0].time, recording.annotations[0].sample) == (
        NOON + timedelta(seconds=0.001),
        50,
    )
    assert "different times" in read(early, late, trim=True).remarks[0]


def test_streams_with_unlike_gaps_are_not_joined():
    whole = save_sigmf("a", IQ[:, 0])
    broken = save_sigmf("b", IQ[:, 1], captures=[{"sample_start": 100, "global_index": 150}])
    with pytest.raises(ValueError, match=r"gaps \(none, at sample 100\)"):
        read(collection(whole, broken))


@pytest.mark.parametrize(
    ("data", "stem", "dataset"), [("x.dat", "x", "x.dat"), ("x.cu8", "x", None), ("x.cu8", "x.cu8", None)]
)
def test_a_data_file_is_read_by_the_metadata_beside_it(data, stem, dataset):
    path = save_sigmf(stem, IQ, dataset=dataset)
    path.with_suffix(".sigmf-data").rename(data)
    np.testing.assert_array_equal(read(data).load(), IQ)
    assert find_recordings(Path(), ReadOptions()) == [path]


def test_raw_samples_beside_a_whole_pair_are_a_recording_of_their_own():
    path = save_sigmf("x", IQ)
    IQ.tofile("x.cf32")
    assert find_recordings(Path(), ReadOptions()) == [Path("x.cf32"), path]
    assert read("x.cf32").format == "raw cf32"


def test_results_keep_the_fields_that_mean_nothing_here(run):
    capture = {"sample_start": 0, "datetime": at(0.123456789), "geolocation": PLACE}
    note = {"sample_start": 5, "sample_count": 9, "uuid": "1", "freq_lower_edge": 3}
    extensions = [{"name": "antenna", "version": "1.0.0", "optional": False}]
    path = save_sigmf("x", IQ, captures=[capture], annotations=[note], extensions=extensions, recorder="mine")
    checksum = {"core:sha512": hashlib.sha512(IQ).hexdigest()}
    adding(path, {"antenna:model": "whip"} | checksum, {"my:gain": 3}, {"signal:detail": {"type": "digital"}})
    original = json.loads(path.read_text())
    (recording := read(path)).write(recording, Path("y.sigmf-meta"))
    assert json.loads(Path("y.sigmf-meta").read_text()) == original
    run("separate x.sigmf-meta -o out --sources 3")
    del original["global"]["core:sha512"]
    assert json.loads(Path("out/x.sigmf-meta").read_text()) == original


def test_a_collection_keeps_every_streams_annotations_geometry_and_phase():
    streams = []
    for n in range(3):
        notes = [{"sample_start": 0, "label": "all"}, {"sample_start": 9 - n, "label": f"in {n}"}]
        path = save_sigmf(f"x{n}", IQ[:, n] * 1j**n, captures=[{}], annotations=notes)
        streams.append(adding(path, {"spatial:channel_index": n}, {"spatial:phase_offset": 90 * n}))
    recording = read(collection(*streams, **{"spatial:element_geometry": POINTS, "core:author": "me"}))
    assert [note.label for note in recording.annotations] == ["all", "in 2", "in 1", "in 0"]
    assert recording.geometry == tuple(tuple(entry["point"]) for entry in POINTS)
    assert recording.description["core:author"] == "me"
    np.testing.assert_allclose(recording.load(), IQ, atol=1e-6)


def test_geometry_follows_the_antennas_and_not_the_sources(run):
    path = adding(save_sigmf("x", IQ, captures=[{}]), capture={"spatial:element_geometry": POINTS})
    (picked := read(path, channels=("2", "0"))).write(picked, Path("y.sigmf-meta"))
    sigmf.fromfile("y.sigmf-meta").validate()
    assert read("y.sigmf-meta").geometry == ((0, 0.2, 0), (0, 0, 0))
    run("separate x.sigmf-meta -o sources --sources 3")
    run("separate x.sigmf-meta -o cleaned --remove 0")
    assert "spatial" not in Path("sources/x.sigmf-meta").read_text()
    assert read("cleaned/x.sigmf-meta").geometry == read(path).geometry
    short = read(adding(path, capture={"spatial:element_geometry": POINTS[:2]}))
    assert (short.geometry, len(short.remarks)) == (None, 1)
