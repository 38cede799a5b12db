import hashlib
import json
import tarfile
from datetime import datetime, timezone
from pathlib import Path

import numpy as np
import pytest
import sigmf
from command_samples import read, save_sigmf
from gnuradio.sparsefusion.recordings import ReadOptions, find_recordings

VALUES = np.random.default_rng(0).uniform(-0.9, 0.9, (50, 3, 2))
IQ = VALUES.view(complex)[..., 0].astype(np.complex64)
WIDE = [f"{name}_{order}" for name in ("f32", "f64", "i32", "u32", "i16", "u16") for order in ("le", "be")]


@pytest.mark.parametrize("kind", "cr")
@pytest.mark.parametrize("name", [*WIDE, "i8", "u8"])
def test_every_datatype_agrees_with_the_sigmf_package(kind, name):
    bits = int(name.split("_")[0][1:])
    values = VALUES if kind == "c" else VALUES[..., 0]
    codes = values if name[0] == "f" else (values + (name[0] == "u")) * 2.0 ** (bits - 1)
    stored = codes.astype(f"{'>' if name.endswith('be') else '<'}{name[0]}{bits // 8}")
    path = save_sigmf("x", stored, datatype=kind + name)
    tolerance = 1 / 128 if kind + name == "cu8" else 1e-6  # our zero is 127.5
    np.testing.assert_allclose(read(path).load(), sigmf.fromfile(path).read_samples(), atol=tolerance)


@pytest.mark.parametrize("suffix", [".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip"])
def test_archives_are_read_and_written(suffix):
    sigmf.fromfile(save_sigmf("x", IQ)).tofile(f"packed{suffix}")
    recording = read(f"packed{suffix}")
    np.testing.assert_array_equal(recording.load(), IQ)
    recording.write(recording.pick([2, 0]), Path(f"result.v1{suffix}"))
    np.testing.assert_array_equal(sigmf.fromfile(f"result.v1{suffix}").read_samples(), IQ[:, [2, 0]])


def test_a_collection_is_one_recording_in_a_folder_and_in_an_archive():
    parts = [save_sigmf(f"antenna{n}", IQ[:, n]).name for n in range(3)]
    sigmf.SigMFCollection(parts).tofile("array")
    assert find_recordings(Path(), ReadOptions()) == [Path("array.sigmf-collection")]
    with tarfile.open("all.sigmf", "w") as archive:
        for path in Path().glob("a*.sigmf-*"):
            archive.add(path)
    for name in "array.sigmf-collection", "all.sigmf":
        np.testing.assert_array_equal(read(name).load(), IQ)


def test_an_archive_of_unrelated_recordings_is_refused():
    with tarfile.open("all.sigmf", "w") as archive:
        for stem in "ab":
            archive.add(save_sigmf(stem, IQ))
            archive.add(f"{stem}.sigmf-data")
    with pytest.raises(ValueError, match=r"separate recordings \(a, b\)"):
        read("all.sigmf")


def test_headers_between_the_samples_are_skipped():
    captures = [{"sample_start": 0, "header_bytes": 5}, {"sample_start": 20, "header_bytes": 3}]
    path = save_sigmf("x", IQ, captures=captures, dataset="x.dat", trailing_bytes=2)
    Path("x.dat").write_bytes(b"head!" + IQ[:20].tobytes() + b"mid" + IQ[20:].tobytes() + b"ok")
    np.testing.assert_array_equal(read(path).load(), IQ)
    np.testing.assert_array_equal(read(path).samples.read(18, 5), IQ[18:23])


def test_tuning_time_and_annotations_survive_a_round_trip():
    capture = {"sample_start": 1000, "frequency": 433e6, "datetime": "2024-05-01T12:00:00.123456789Z"}
    note = {"sample_start": 1010, "label": "bell", "freq_lower_edge": 432.99e6, "freq_upper_edge": 433.02e6}
    first = read(save_sigmf("x", IQ, captures=[capture], annotations=[note], offset=1000, author="A. User"))
    assert first.captures[0].time == datetime(2024, 5, 1, 12, 0, 0, 123456, timezone.utc)
    assert (first.annotations[0].sample, first.annotations[0].band) == (10, (-10e3, 20e3))
    first.write(first, Path("y.sigmf-meta"))
    sigmf.fromfile("y.sigmf-meta").validate()
    second = read("y.sigmf-data")
    assert (second.captures, second.annotations) == (first.captures, first.annotations)
    assert second.description.items() >= {"core:author": "A. User", "core:offset": 1000}.items()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"core:datatype": "cf16_le"}, "core:datatype"),
        ({"core:datatype": None}, "no core:datatype"),
        ({"core:num_channels": 0}, "core:num_channels"),
        ({"core:num_channels": 4}, "middle of a sample"),
        ({"core:sample_rate": "fast"}, "core:sample_rate"),
        ({"core:sample_rate": float("nan")}, "core:sample_rate"),
        ({"Core:NumChannels": 3}, "spells 'core:num_channels'"),
        ({"core:sha512": hashlib.sha512(b"other").hexdigest()}, "does not match"),
        ({"core:dataset": "gone.dat"}, "no data: gone.dat"),
        ({"core:extensions": [{"name": "packed", "version": "1.0.0", "optional": False}]}, "'packed'"),
        ({"core:extensions": {"packed": "v1.0.0"}}, "'packed'"),
    ],
)
def test_bad_metadata_is_refused_with_the_cause(fields, cause):
    path = save_sigmf("x", IQ)
    path.write_text(json.dumps({"global": {"core:datatype": "cf32_le"} | fields}))
    with pytest.raises(ValueError, match=cause):
        read(path)
