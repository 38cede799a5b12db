"""WAV files. libsndfile tells the encoding, and decodes those that are not plain numbers."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from .channels import pair_as_iq
from .file_names import tuning_in_name
from .packed import Encoding, Packed, widened
from .recording import Capture, Lazy, ReadOptions, Recording, Samples, numbered
from .wav_chunks import WRAP, Layout, auxi_for, find_layout, float_header, read_auxi

COMPONENTS = {"PCM_U8": "u1", "PCM_16": "i2", "PCM_32": "i4", "FLOAT": "f4", "DOUBLE": "f8"}


def read(path: Path, options: ReadOptions) -> Recording:
    with path.open("rb") as file:
        layout = find_layout(file, path.stat().st_size)
    sound = soundfile.SoundFile(path.open("rb"))
    is_iq = options.iq or (bool(layout.auxi) and sound.channels % 2 == 0)
    capture, remarks = _tuning(path, layout, replace(options, rate=sound.samplerate))
    recording = Recording(
        f"WAV, {sound.subtype_info}",
        _samples(path, sound, layout),
        numbered(sound.channels),
        partial(write, is_iq=is_iq),
        sound.samplerate,
        (capture,),
        files=(path,),
        remarks=remarks if is_iq else (),
    )
    if layout.is_open_ended:
        recording = recording.remarking("its header does not give its true length, so it is read to its end")
    return pair_as_iq(recording) if is_iq and not options.iq else recording


def _tuning(path: Path, layout: Layout, options: ReadOptions) -> tuple[Capture, tuple[str, ...]]:
    stated = read_auxi(layout.auxi)
    if stated.frequency is not None:
        return stated, ()
    _, named, doubts = tuning_in_name(path, options)
    is_radio = (named.frequency or 0) > (options.rate or 0)  # unlike tone_440Hz.wav
    return Capture(0, named.frequency if is_radio else None, stated.time or named.time), doubts


def _samples(path: Path, sound: Any, layout: Layout) -> Samples:
    def packed(component: str, per_frame: int) -> Packed:
        encoding = Encoding(np.dtype(layout.order + component), False, per_frame)
        return Packed(path.open("rb"), encoding, [(layout.start, layout.size // encoding.frame_bytes)])

    if sound.subtype in COMPONENTS:
        return packed(COMPONENTS[sound.subtype], sound.channels)
    if sound.subtype == "PCM_24" and layout.order == "<":
        stored = packed("u1", 3 * sound.channels)

        def widen(start: int, count: int) -> np.ndarray:
            return widened(stored.codes(start, count).reshape(count, -1)).astype(np.float32) * 2.0**-31

        return Lazy(np.dtype(np.float32), stored.length, widen)
    if layout.is_open_ended or layout.size >= WRAP:
        raise ValueError(f"its header does not give its true length, which {sound.subtype_info} needs")

    def decode(start: int, count: int) -> np.ndarray:
        sound.seek(start)
        return sound.read(count, "float32", always_2d=True)

    return Lazy(np.dtype(np.float32), sound.frames, decode)


def write(recording: Recording, path: Path, is_iq: bool = False) -> None:
    """In floating point, which cannot clip. libsndfile cannot write the auxi chunk that IQ needs."""
    rate = round(recording.rate or 0)
    if not 0 < rate < WRAP:
        raise ValueError(f"a WAV file cannot have a rate of {recording.rate} samples a second")
    auxi = auxi_for(recording.captures[0], rate, recording.length / rate) if is_iq else b""
    with path.open("wb") as file:
        file.write(float_header(len(recording.channels), rate, recording.length, auxi))
        file.writelines(chunk.astype("<f4", copy=False).tobytes() for chunk in recording.chunks())
