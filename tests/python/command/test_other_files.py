import os
import tarfile
from datetime import datetime, timezone
from pathlib import Path

import edfio
import numpy as np
import pytest
import soundfile
from command_samples import read, save_sigmf
from gnuradio.sparsefusion.recordings import npy
from gnuradio.sparsefusion.recordings.packed import Encoding, Pipe
from gnuradio.sparsefusion.recordings.stream import coding, stream

PAIRS = np.random.default_rng(0).uniform(-0.9, 0.9, (200, 4)).astype(np.float32)
IQ = PAIRS.view(np.complex64)


@pytest.mark.parametrize(
    ("suffix", "codes"),
    [
        ("cu8", (PAIRS * 128 + 127.5).round().astype("u1")),
        ("cs8", (PAIRS * 128).round().astype("i1")),
        ("CS16", (PAIRS * 32768).round().astype("<i2")),
        ("cf32", PAIRS),
        ("complex", PAIRS),
        ("complex16u", (PAIRS * 128 + 127.5).round().astype("u1")),
        ("complex16s", (PAIRS * 128).round().astype("i1")),
        ("complex32u", (PAIRS * 32768 + 32768).round().astype("<u2")),
        ("complex32s", (PAIRS * 32768).round().astype("<i2")),
    ],
)
def test_raw_types_share_one_scale(suffix, codes):
    codes.tofile(f"x.{suffix}")
    np.testing.assert_allclose(read(f"x.{suffix}", num_channels=2).load(), IQ, atol=0.006)


@pytest.mark.parametrize(
    ("name", "rate", "frequency"),
    [
        ("g001_433.92M_250k.cu8", 250e3, 433.92e6),
        ("bell-868300kHz-2.4Msps.cs16", 2.4e6, 868.3e6),
        ("gqrx_20240501_120000_144500000_1800000_fc.raw", 1.8e6, 144.5e6),
        ("ec3k_take2.cu8", None, None),
        ("RTL-SDR-20240501_120000-433_92MHz-2_048MSps-1MHz.complex16s", 2.048e6, 433.92e6),
        ("HackRF-20240501_120000-2_44GHz-250KSps.complex", 250e3, 2.44e9),
        ("bell_433,92M_250k.cu8", 250e3, 433.92e6),
        ("20240501_120000_868MHz_1Msps.cu8", 1e6, 868e6),
        ("x_868M_2.4M.cu8", None, None),
        ("x_7100k_250k.cu8", None, None),
        ("bell_433_92MHz_250k.cu8", 250e3, None),
    ],
)
def test_names_give_the_rate_and_the_frequency(name, rate, frequency):
    PAIRS.tofile(name)
    recording = read(name)
    assert (recording.rate, recording.captures[0].frequency) == (rate, frequency)
    assert recording.captures[0].time == (
        datetime(2024, 5, 1, 12, tzinfo=timezone.utc) if "gqrx" in name else None
    )
    assert read(name, rate=1e3).rate == 1e3


def test_a_name_with_two_numbers_says_so_until_an_option_settles_it():
    PAIRS.tofile(name := "x_868M_2.4M.cf32")
    assert "2.4 MHz or 868 MHz; give --frequency" in read(name).remarks[0]
    settled = read(name, rate=2.4e6)
    assert (settled.captures[0].frequency, settled.remarks) == (868e6, ())


def test_a_compressed_complex_file_is_read():
    PAIRS.tofile("tmpfile")
    with tarfile.open("x.coco", "w:bz2") as archive:
        archive.add("tmpfile")
    np.testing.assert_array_equal(read("x.coco").load(), IQ.reshape(-1, 1))


@pytest.mark.parametrize("kind", ["cu8", "cs8", "cs16", "cu16", "cf32"])
def test_a_stream_keeps_the_stored_integers_and_tells_their_scale(kind):
    PAIRS.tofile(f"x.{kind}")
    recording = read(f"x.{kind}", num_channels=2)
    dtype, zero, scale = coding(recording)
    codes = np.concatenate([chunk.values for chunk in stream(recording, 64)])
    assert codes.dtype == dtype == {"cu8": "u1", "cs8": "i1", "cs16": "i2"}.get(kind, "f4")
    np.testing.assert_array_equal(((codes - zero) * scale).astype("f4").view("c8")[..., 0], recording.load())


def test_a_pipe_may_be_cut_anywhere():
    outlet, inlet = os.pipe()
    pipe, data, frames = Pipe(outlet, Encoding(np.dtype("<f4"), True, 2)), IQ.tobytes(), []
    for start in range(0, len(data), 37):
        os.write(inlet, data[start : start + 37])
        frames.append(pipe.read(0, 100))
    os.close(inlet)
    with pytest.raises(EOFError):
        pipe.read(len(IQ), 100)
    os.close(outlet)
    np.testing.assert_array_equal(np.vstack(frames), IQ)


@pytest.mark.parametrize(
    ("container", "subtype"), [("WAV", "PCM_16"), ("RF64", "PCM_24"), ("WAVEX", "DOUBLE")]
)
def test_wav_holds_channels_or_iq_and_is_never_cut_short(container, subtype):
    soundfile.write("x.wav", PAIRS, 48000, subtype, format=container)
    np.testing.assert_allclose(read("x.wav").load(), PAIRS, atol=1e-4)
    np.testing.assert_allclose(read("x.wav", iq=True, channels=("1",)).load(), IQ[:, 1:], atol=1e-4)
    Path("x.wav").write_bytes(Path("x.wav").read_bytes()[:-96])
    with pytest.raises(ValueError, match="cut short"):
        read("x.wav")


def test_a_wav_with_several_data_chunks_is_refused():
    soundfile.write("x.wav", PAIRS, 48000)
    whole = Path("x.wav").read_bytes()
    Path("x.wav").write_bytes(whole + b"kiwi\2\0\0\0.." + whole[whole.index(b"data") :])
    with pytest.raises(ValueError, match="2 data chunks"):
        read("x.wav")


@pytest.mark.parametrize("stored", [IQ, IQ.T, np.ascontiguousarray(IQ.T), IQ.astype(">c16")])
def test_npy_is_written_back_the_way_it_lay(stored):
    np.save("x.npy", stored)
    recording = read("x.npy")
    np.testing.assert_array_equal(recording.load(), IQ)
    recording.write(recording, Path("y.npy"))
    np.testing.assert_array_equal(np.load("y.npy"), stored)


def test_npy_is_never_unpickled():
    np.save("x.npy", np.array([{"a": 1}]))
    with pytest.raises(ValueError, match="Python objects"):
        read("x.npy")


@pytest.mark.parametrize(("kind", "signal"), [(edfio.Edf, edfio.EdfSignal), (edfio.Bdf, edfio.BdfSignal)])
def test_edf_channels_of_one_rate_can_be_chosen(kind, signal):
    values = PAIRS.astype(float)
    fast = [signal(values[:, n], 100, label=name) for n, name in enumerate(["C3", "C4", "Status"])]
    kind([*fast, signal(values[:2, 3], 1, label="Temp")]).write("x.edf")
    with pytest.raises(ValueError, match=r"100 Hz: 0 C3, 1 C4; 1 Hz: 3 Temp.*--channels"):
        read("x.edf")
    for chosen in ("0-1",), ("c3", "C4"):
        np.testing.assert_allclose(read("x.edf", channels=chosen).load(), PAIRS[:, :2], atol=1e-4)
    Path("x.edf").write_bytes(Path("x.edf").read_bytes()[:-10])
    with pytest.raises(ValueError, match="cut short"):
        read("x.edf", channels=("0",))


def test_an_edf_of_annotations_alone_says_so():
    edfio.Edf([], annotations=[edfio.EdfAnnotation(0, 30, "wake")]).write("x.edf")
    with pytest.raises(ValueError, match="no signals"):
        read("x.edf")


def test_only_like_recordings_are_joined():
    first, second = save_sigmf("a", IQ[:, 0]), save_sigmf("b", IQ[:150, 1])
    np.testing.assert_array_equal(read(first, second, trim=True).load(), IQ[:150])
    with pytest.raises(ValueError, match=r"lengths \(200, 150\)"):
        read(first, second)
    with pytest.raises(ValueError, match="sample rates"):
        read(first, save_sigmf("c", IQ, rate=1000))


@pytest.mark.parametrize(
    "suffix", ["wav", "edf", "npy", "csv", "sigmf", "sigmf.gz", "sigmf.zip", "sigmf-meta"]
)
def test_a_damaged_file_never_crashes_its_reader(suffix):
    rng, path = np.random.default_rng(3), Path(f"x.{suffix}")
    if suffix == "wav":
        soundfile.write(path, PAIRS, 100)
    elif suffix == "edf":
        edfio.Edf([edfio.EdfSignal(column, 100) for column in PAIRS.T.astype(float)]).write(path)
    elif suffix in ("npy", "csv"):
        np.save(path, PAIRS) if suffix == "npy" else np.savetxt(path, PAIRS[:20], "%.3f", ",")
    else:
        recording = read(save_sigmf("whole", IQ))
        recording.write(recording, path)
    whole, refusals = path.read_bytes(), 0
    for _ in range(25):
        damaged = bytearray(whole[: rng.integers(1, len(whole))] if rng.random() < 0.3 else whole)
        damaged[rng.integers(min(len(damaged), 1400))] = rng.integers(256)
        path.write_bytes(damaged)
        try:
            read(path).load()
        except (ValueError, OSError):
            refusals += 1
    assert refusals


def test_a_library_that_fails_without_a_word_still_gives_a_cause(monkeypatch):
    def fail(*_):
        raise EOFError

    np.save("x.npy", PAIRS)
    monkeypatch.setattr(npy, "read", fail)
    with pytest.raises(ValueError, match=r"is damaged.*EOFError"):
        read("x.npy")


def test_an_edf_with_a_blank_range_is_read_as_it_is_stored():
    edfio.Edf([signal := edfio.EdfSignal(PAIRS[:, 0].astype(float), 100)]).write("x.edf")
    whole, physical_min = Path("x.edf").read_bytes(), 256 + 16 + 80 + 8
    Path("x.edf").write_bytes(whole[:physical_min] + b" " * 8 + whole[physical_min + 8 :])
    np.testing.assert_array_equal(read("x.edf").load()[:, 0], signal.digital)
