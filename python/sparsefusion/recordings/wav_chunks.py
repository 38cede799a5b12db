"""The chunks of a WAV file: where its samples really end, and the tuning that SDR programs add."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import IO, NamedTuple

from .recording import Capture

WRAP = 1 << 32  # of the sizes in a header
PLACEHOLDER = 0x7FFF_0000  # recorders that write to a pipe claim this much or more, or else nothing
LONGEST_AUXI = 1 << 16


class Chunk(NamedTuple):
    name: bytes
    start: int
    size: int


class Layout(NamedTuple):
    order: str  # of bytes, as struct spells it
    start: int  # of the samples
    size: int
    is_open_ended: bool  # the header does not say where they end, so they go on to the file's end
    auxi: bytes


def find_layout(file: IO[bytes], end: int) -> Layout:
    """Libraries believe the header, return what is left of the first data chunk, and say nothing."""
    header = file.read(12)
    order = ">" if header.startswith(b"RIFX") else "<"
    chunks = {}
    for chunk in _chunks(file, order, 12):
        chunks[chunk.name] = chunk
        if chunk.name == b"data":
            break
    else:
        raise ValueError("is no WAV file, or has no data chunk")
    _, start, size = chunks[b"data"]
    if b"ds64" in chunks:
        size = struct.unpack("<8xQ", _content(file, chunks[b"ds64"], 16))[0]
    if start + size > end and (size < PLACEHOLDER or b"ds64" in chunks):
        raise ValueError(f"is cut short: the header declares {size} bytes of samples, of {end - start} here")
    size += max(end - start - size, 0) // WRAP * WRAP
    after = start + size + size % 2
    later = list(_chunks(file, order, after))
    if more := sum(chunk.name == b"data" for chunk in later):
        raise ValueError(
            f"its samples lie in {more + 1} data chunks, as a KiwiSDR writes them with GPS times, "
            "but a WAV file has one; record without those (kiwirecorder without --kiwi-wav)"
        )
    later = [chunk for chunk in later if chunk.start + chunk.size <= end]
    # Samples may happen to look like a chunk, but hardly like one that ends where the file does.
    last = max([start + size, *(chunk.start + chunk.size for chunk in later)])
    is_tagged = _content(file, Chunk(b"", last + last % 2, 3)) in (b"ID3", b"TAG")  # as music players append
    is_open_ended = not (last <= end <= last + last % 2 or is_tagged)
    auxi = next((chunk for chunk in (*chunks.values(), *later) if chunk.name == b"auxi"), Chunk(b"", 0, 0))
    return Layout(order, start, end - start if is_open_ended else size, is_open_ended, _content(file, auxi))


def _chunks(file: IO[bytes], order: str, position: int) -> Iterator[Chunk]:
    while len(header := _content(file, Chunk(b"", position, 8))) == 8 and re.match(rb"[\w -]{4}", header):
        (size,) = struct.unpack(f"{order}I", header[4:])
        yield Chunk(header[:4], position + 8, size)
        position += 8 + size + size % 2


def _content(file: IO[bytes], chunk: Chunk, most: int = LONGEST_AUXI) -> bytes:
    file.seek(chunk.start)
    return file.read(min(chunk.size, most))


def read_auxi(auxi: bytes) -> Capture:
    """SpectraVue's record, which SDR#, HDSDR and SDRuno write too, or SDR Console's XML."""
    if b"<?xml" in (text := auxi.replace(b"\0", b""))[:8]:  # in UTF-8 or UTF-16
        hertz, seconds = (
            re.search(rb'\b%b="(-?\d+\.?\d*)"' % k, text) for k in (b"RadioCenterFreq", b"UTCSeconds")
        )
        start = datetime.fromtimestamp(float(seconds[1]), timezone.utc) if seconds else None
        return Capture(0, float(hertz[1]) if hertz else None, start)
    year, month, _, day, hour, minute, second, milli, frequency = struct.unpack_from(
        "<8H16xI", auxi.ljust(36, b"\0")
    )
    with suppress(ValueError):  # a program that knows no time leaves zeros
        return Capture(
            0, frequency or None, datetime(year, month, day, hour, minute, second, 1000 * milli, timezone.utc)
        )
    return Capture(0, frequency or None)


def auxi_for(capture: Capture, rate: int, seconds: float) -> bytes:
    """The record if it can hold the frequency, which it does in whole hertz below 4.29 GHz; else XML."""
    hertz, start = capture.frequency, capture.time
    if hertz is not None and not (0 < hertz < WRAP and hertz == int(hertz)):
        when = f' UTCSeconds="{start.timestamp():.6f}"' if start else ""
        definition = f'<Definition RadioCenterFreq="{hertz:.15g}" SampleRate="{rate}"{when}/>'
        return f'<?xml version="1.0"?><SDR-XML-Root>{definition}</SDR-XML-Root>'.encode("utf-16-le")
    times = _system_time(start) + _system_time(start + timedelta(seconds=seconds)) if start else bytes(32)
    return times + struct.pack("<II124x", int(hertz or 0), rate)


def _system_time(t: datetime) -> bytes:
    fields = t.year, t.month, t.isoweekday() % 7, t.day, t.hour, t.minute, t.second, t.microsecond // 1000
    return struct.pack("<8H", *fields)


def float_header(channels: int, rate: int, frames: int, auxi: bytes) -> bytes:
    """All that goes before 32-bit floats, as RF64 if they are too many for RIFF."""

    def chunk(name: bytes, content: bytes) -> bytes:
        return name + struct.pack("<I", len(content)) + content

    size, unknown = 4 * channels * frames, WRAP - 1
    layout = struct.pack(
        "<HHIIHHH", 3, channels, rate, min(4 * channels * rate, unknown), 4 * channels, 32, 0
    )
    chunks = chunk(b"fmt ", layout) + chunk(b"fact", struct.pack("<I", min(frames, unknown)))
    chunks += (chunk(b"auxi", auxi) if auxi else b"") + b"data"
    if (whole := 4 + len(chunks) + 4 + size) < WRAP:
        return b"RIFF" + struct.pack("<I", whole) + b"WAVE" + chunks + struct.pack("<I", size)
    sizes = chunk(b"ds64", struct.pack("<QQQI", whole + 36, size, frames, 0))
    return b"RF64\xff\xff\xff\xffWAVE" + sizes + chunks + b"\xff\xff\xff\xff"
