"""WAV files, through libsndfile."""

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from .raw import tuning_in_name
from .recording import Capture, Lazy, ReadOptions, Recording, numbered

UNKNOWN_SIZE = 0x7FFF_0000  # recorders that write to a pipe, and RF64, claim this much or more
LARGEST_RIFF = (1 << 32) - (1 << 16)


def read(path: Path, options: ReadOptions) -> Recording:
    _require_one_whole_chunk(path)
    sound = soundfile.SoundFile(path.open("rb"))
    dtype = np.dtype(np.float64 if sound.subtype in ("DOUBLE", "PCM_32") else np.float32)

    def fetch(start: int, count: int) -> np.ndarray:
        sound.seek(start)
        return sound.read(count, dtype.name, always_2d=True)

    samples = Lazy(dtype, sound.frames, fetch)
    tuning = tuning_in_name(path)[1]
    captures = (tuning if (tuning.frequency or 0) > sound.samplerate else Capture(),)  # not tone_440Hz.wav
    name = f"WAV, {sound.subtype_info}"
    return Recording(
        name, samples, numbered(sound.channels), write, sound.samplerate, captures, files=(path,)
    )


def _require_one_whole_chunk(path: Path) -> None:
    """Libraries return the first data chunk, or what is left of it, and say nothing."""
    chunks = list(_data_chunks(path))
    if len(chunks) > 1:
        raise ValueError(
            f"its samples lie in {len(chunks)} data chunks, as a KiwiSDR writes them with GPS times, "
            "but a WAV file has one; record without those (kiwirecorder without --kiwi-wav)"
        )
    for declared, present in chunks:
        if declared > present:
            raise ValueError(
                f"is cut short: the header declares {declared} bytes of samples, of {present} here"
            )
        if declared == 0 < present:
            raise ValueError("was never finished: the header declares no samples")


def _data_chunks(path: Path) -> Iterator[tuple[int, int]]:
    """Each data chunk's declared size, and the bytes from its start to the file's end."""
    size, long_size = path.stat().st_size, None
    with path.open("rb") as file:
        order = ">" if file.read(12).startswith(b"RIFX") else "<"
        while len(header := file.read(8)) == 8 and header[:4].isascii() and header[0]:
            start, (declared,) = file.tell(), struct.unpack(f"{order}I", header[4:])
            if header.startswith(b"ds64"):
                (long_size,) = struct.unpack("<8xQ", file.read(16))
            if header.startswith(b"data"):
                if declared >= UNKNOWN_SIZE:
                    declared = long_size or min(declared, size - start)
                yield declared, size - start
            file.seek(start + declared + declared % 2)


def write(recording: Recording, path: Path) -> None:
    """In floating point, which cannot clip."""
    channels = len(recording.channels)
    container = "RF64" if 4 * channels * recording.length > LARGEST_RIFF else "WAV"
    rate = round(recording.rate or 0)
    try:
        with soundfile.SoundFile(bytes(path), "w", rate, channels, "FLOAT", format=container) as sound:
            for chunk in recording.chunks():
                sound.write(chunk)
    except (soundfile.LibsndfileError, AssertionError) as error:  # it asserts that all was written
        raise OSError("the WAV file could not be written; is the disk full?") from error
