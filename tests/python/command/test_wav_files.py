import struct
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

import numpy as np
import pytest
import soundfile
from command_samples import radio_mixture, read
from gnuradio.sparsefusion.recordings import Capture
from gnuradio.sparsefusion.recordings.wav_chunks import float_header

CODES = np.random.default_rng(0).integers(-30_000, 30_000, (500, 2)).astype("<i2")
NOON = datetime(2024, 5, 1, 12, tzinfo=timezone.utc)
RECORD = 2 * struct.pack("<8H", 2024, 5, 3, 1, 12, 0, 0, 0) + struct.pack("<I128x", 7_100_000)
XML = '<?xml version="1.0"?><R><Definition RadioCenterFreq="7100000" UTCSeconds="1714564800"/></R>\n\n'


def chunk(name, content):
    return name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)


def saved(name="x.wav", declared=CODES.nbytes, before=b"", after=b""):
    head = b"WAVE" + chunk(b"fmt ", struct.pack("<HHIIHH", 1, 2, 48_000, 192_000, 4, 16)) + before + b"data"
    sizes = [struct.pack("<I", size % 2**32) for size in (len(head) + 4 + declared, declared)]
    Path(name).write_bytes(b"RIFF" + sizes[0] + head + sizes[1] + CODES.tobytes() + after)
    return name


@pytest.mark.parametrize("declared", [0, 400, 0x7FFF_F000, 0xFFFF_FFFF])
def test_samples_beyond_a_wrong_size_are_read(declared):
    recording = read(saved(declared=declared))
    np.testing.assert_array_equal(recording.load(), CODES / 32768)
    assert "read to its end" in recording.remarks[0]


@pytest.mark.parametrize("after", [chunk(b"LIST", b"INFOabc"), b"TAG" + bytes(125), b"ID3\3" + bytes(60)])
def test_notes_after_the_samples_are_no_samples(after):
    assert read(saved(after=after)).length == len(CODES)


def test_samples_that_look_like_a_chunk_are_samples():
    assert read(saved(after=chunk(b"xyzw", bytes(8)) + CODES.tobytes())).length == 2 * len(CODES) + 4


def test_a_size_that_wrapped_at_4_gib_is_unwrapped():
    with Path(saved()).open("r+b") as file:
        file.seek(2**32 - CODES.nbytes, 2)  # a hole, which takes no room
        file.write(CODES.tobytes() + chunk(b"LIST", b"INFO"))
    recording = read("x.wav")
    assert recording.length == 2**30 + len(CODES)
    np.testing.assert_array_equal(recording.samples.read(2**30, len(CODES)), CODES / 32768)


def test_a_result_above_4_gib_is_rf64():
    with Path("x.wav").open("wb") as file:
        file.truncate(file.write(float_header(2, 48_000, 2**30, b"")) + 2**33)
    assert soundfile.info("x.wav").frames == read("x.wav").length == 2**30


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW"])
@pytest.mark.parametrize("endian", ["LITTLE", "BIG"])
def test_every_encoding_agrees_with_libsndfile(subtype, endian):
    soundfile.write("x.wav", CODES[:499, :1] / 32768.1, 8000, subtype, endian)
    np.testing.assert_array_equal(read("x.wav").load()[:, 0], soundfile.read("x.wav")[0])


@pytest.mark.parametrize("auxi", [RECORD, XML.encode(), XML.encode("utf-16-le")])
@pytest.mark.parametrize("place", ["before", "after"])
def test_auxi_marks_iq_and_outranks_the_name(auxi, place):
    recording = read(saved("x_145000000Hz.wav", **{place: chunk(b"auxi", auxi)}))
    assert recording.is_complex
    assert recording.captures == (Capture(0, 7.1e6, NOON),)


@pytest.mark.parametrize("frequency", [433.92e6, 5.8e9, 77_500.5, 0.0])
def test_a_result_keeps_any_frequency(frequency):
    recording = replace(read(saved(), iq=True), captures=(Capture(0, frequency, NOON),))
    recording.write(recording, Path("y_1MHz.wav"))
    assert read("y_1MHz.wav").captures == recording.captures
    np.testing.assert_array_equal(soundfile.read("y_1MHz.wav")[0], CODES / 32768)


def test_a_tuned_result_has_the_channels_frequency(run):
    soundfile.write(name := "x_433920000Hz.wav", radio_mixture(8000)[1].view("f4"), 250_000, "FLOAT")
    run("separate --iq --offset 20k --bandwidth 100k -o out", name)
    assert read(f"out/{name}").captures[0].frequency == 433.94e6
