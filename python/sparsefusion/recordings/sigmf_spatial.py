"""SigMF's `spatial` extension: where the antennas are, and their phase offsets."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import replace
from typing import Any

import numpy as np

from .recording import Lazy, Point, Recording, omit
from .sigmf_checks import Fields

GEOMETRY, PHASE = "spatial:element_geometry", "spatial:phase_offset"
DECLARATION = {"name": "spatial", "version": "1.0.0", "optional": True}


def with_geometry(recording: Recording, of_the_collection: Any = None) -> Recording:
    """The first capture's geometry outranks the collection's. A capture with another keeps that."""
    given = recording.captures[0].fields.get(GEOMETRY, of_the_collection)
    if given is None or (isinstance(given, list) and {"unknown": True} in given):
        return recording
    count = len(recording.channels)
    points = [_point(entry) for entry in given] if isinstance(given, list) else []
    if len(points) > count:  # the whole array's
        points = points[recording.description.get("spatial:channel_index", 0) :][:count]
    geometry = tuple(point for point in points if point)
    if len(geometry) != count:
        return recording.remarking(f"{GEOMETRY} is not used: it lacks a point [x, y, z] for each channel")
    captures = (
        replace(capture, fields=omit(capture.fields, [GEOMETRY]))
        if capture.fields.get(GEOMETRY) == given
        else capture
        for capture in recording.captures
    )
    return replace(recording, geometry=geometry, captures=tuple(captures))


def _point(entry: Any) -> Point | None:
    values = entry.get("point") if isinstance(entry, dict) else entry
    if isinstance(values, list) and len(values) == 3 and all(type(v) in (int, float) for v in values):
        return float(values[0]), float(values[1]), float(values[2])
    return None


def phase_aligned(recording: Recording) -> Recording:
    """Turned back by each capture's phase offset, as the extension prescribes."""
    angles = [math.radians(capture.fields.get(PHASE, 0)) for capture in recording.captures]
    if not (any(angles) and recording.is_complex):
        return recording
    samples, turns = recording.samples, np.exp(-1j * np.array(angles)).astype(np.complex64)
    starts = [*(capture.sample for capture in recording.captures), recording.length]

    def fetch(start: int, count: int) -> np.ndarray:
        first, end = bisect_right(starts, start) - 1, bisect_left(starts, start + count)
        lengths = np.diff(np.clip(starts[first : end + 1], start, start + count))
        return samples.read(start, count) * turns[first:end].repeat(lengths)[:, np.newaxis]

    captures = tuple(replace(c, fields=omit(c.fields, [PHASE])) for c in recording.captures)
    return replace(recording, samples=Lazy(samples.dtype, samples.length, fetch), captures=captures)


def add_spatial_fields(metadata: Fields, recording: Recording) -> None:
    """The geometry, and whatever the extension requires once any of its fields is there."""
    if recording.geometry:
        for capture in metadata["captures"]:
            capture.setdefault(GEOMETRY, [{"point": list(point)} for point in recording.geometry])
    fields = metadata["global"]
    entries = [fields, *metadata["captures"], *metadata["annotations"]]
    if any(key.startswith("spatial:") for entry in entries for key in entry):
        fields.setdefault("spatial:num_elements", len(recording.channels))
        fields.setdefault("spatial:channel_index", 0)
        declared = fields.get("core:extensions", [])
        if all(extension["name"] != "spatial" for extension in declared):
            fields["core:extensions"] = [*declared, DECLARATION]
