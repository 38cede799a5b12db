"""Feeds a recording to the scanner, in constant memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from .. import _native
from ..recordings import Capture, Recording
from ..recordings.stream import stream
from . import console, interrupts
from .outputs import fingerprint
from .tuning import require_radio

STARTER_MODEL = "common"


@dataclass(frozen=True)
class ModelName:
    """Names a model to another process or machine."""

    name: str = ""  # a file, the starter model, or nothing for no examples
    version: str = ""  # tells a cluster's worker, and --resume, that the file has been replaced

    @classmethod
    def given(cls, name: str | None) -> "ModelName":
        if name is None or name == STARTER_MODEL:
            return cls(name or "")
        path = Path(name).absolute()
        return cls(str(path), repr(fingerprint([path])))

    def load(self) -> Any:
        return _load_classifier(self)


@lru_cache(maxsize=1)
def _load_classifier(model: ModelName) -> Any:
    return _native.Classifier(_native.open_model(model.name))


def antenna_array(recording: Recording, given: str | None) -> Any:
    """From --array, or else from the recording; None if neither tells."""
    antennas = len(recording.channels)
    if given:
        array = _native.AntennaArray.parse(given, antennas)
    elif recording.geometry and antennas > 1:
        array = _native.AntennaArray(np.array(recording.geometry))
    else:
        return None
    if not all(capture.frequency for capture in recording.segments):
        raise ValueError("bearings need its centre frequency; give it, such as --frequency 433.92M")
    return array


def make_scanner(recording: Recording, **settings: Any) -> Any:
    rate, frequency = require_radio(recording), recording.captures[0].frequency
    return _native.BandScanner(rate, len(recording.channels), frequency=frequency, **settings)


def scan_recording(
    name: str, recording: Recording, scanner: Any, show_progress: bool = False
) -> Iterator[tuple[float, list[Any]]]:
    """Yields the seconds read so far, and the events that have just ended.

    Ctrl-C is the ordinary end of a live stream, and interrupts a file.
    """
    rate, length = require_radio(recording), recording.samples.length
    warnings, position = 0, 0

    def warn() -> None:
        nonlocal warnings
        for warning in scanner.warnings[warnings:]:
            console.note(f"{name}: {warning}")
            warnings += 1

    if length is None:
        interrupts.end_input_instead()
    with console.progress(length, "S", show_progress) as count:
        for chunk in stream(recording):
            if chunk.start:
                yield position / rate, _begin(scanner, chunk.start)
            is_float = chunk.values.dtype.kind == "f"
            events = scanner.feed(chunk.values.view(np.complex64)[..., 0] if is_float else chunk.values)
            position += len(chunk.values)
            warn()
            yield position / rate, events
            count(len(chunk.values))
            if interrupts.requested():
                break
        events = scanner.finish()
        warn()
        yield position / rate, events


def _begin(scanner: Any, capture: Capture) -> list[Any]:
    """No event lasts across a retune or a gap, so this returns those that were under way."""
    ended = scanner.finish()
    scanner.set_frequency(capture.frequency)
    if capture.time:
        scanner.set_time(capture.time.timestamp())
    return ended
