"""SigMF metadata, to and from a recording's captures and annotations."""

import json
import re
from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Any

import jsonschema
import sigmf

from .recording import Annotation, Capture, Recording

Fields = dict[str, Any]

# Recorders often break the schema in ways that do not matter here, so only these must be right.
LAYOUT = {"core:datatype", "core:num_channels", "core:sample_rate", "core:offset", "core:trailing_bytes"}
CAPTURE = {"core:sample_start", "core:header_bytes", "core:frequency", "core:datetime"}
ANNOTATION = {"core:sample_start", "core:sample_count", "core:label"}
EDGES = ("core:freq_lower_edge", "core:freq_upper_edge")
USED = {
    "global": LAYOUT | {"core:dataset", "core:sha512"},
    "captures": CAPTURE,
    "annotations": ANNOTATION | set(EDGES),
}
DESCRIPTIVE = ("core:author", "core:description", "core:geolocation", "core:hw", "core:license")


def parse_json(data: bytes) -> Fields:
    try:
        document = json.loads(data, parse_constant=str)  # NaN is not JSON, and must not pass for a number
    except ValueError as error:
        raise ValueError(f"the metadata is not JSON: {error}") from error
    if not isinstance(document, dict):
        raise ValueError("the metadata is not a JSON object")
    return document


def checked(document: Fields) -> Fields:
    """Metadata with all three sections, in which every field that we use is valid."""
    _require_spelling(document, set(USED))
    if not isinstance(document.get("global"), dict):
        raise ValueError('the metadata has no "global" object')
    sections = {"global": [document["global"]]} | {
        s: document.get(s) or [] for s in ("captures", "annotations")
    }
    valid = {section: list(_check(section, entries)) for section, entries in sections.items()}
    if "core:datatype" not in valid["global"][0]:
        raise ValueError("the metadata has no core:datatype")
    return valid | {"global": valid["global"][0]}


def _check(section: str, entries: Any) -> Iterator[Fields]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError(f'"{section}" in the metadata is not a list of objects')
    schema = sigmf.schema.get_schema()["properties"][section]
    rules = {key: schema.get("items", schema)["properties"][key] for key in USED[section]}
    validators = {key: jsonschema.Draft7Validator(rule) for key, rule in rules.items()}
    for entry in entries:
        _require_spelling(entry, USED[section])
        fields = {key: value for key, value in entry.items() if value is not None}
        for key in fields.keys() & rules.keys():
            if key != "core:dataset" and (error := next(validators[key].iter_errors(fields[key]), None)):
                raise ValueError(f"{key} in the metadata is invalid: {error.message}")
            if rules[key]["type"] == "integer":
                fields[key] = int(fields[key])
        yield fields


def _require_spelling(entry: Fields, known: set[str]) -> None:
    """A misspelt core:num_channels would otherwise pass for one channel."""

    def letters(key: str) -> str:
        return re.sub("^core|[^a-z0-9]", "", key.strip().lower())

    for key in entry.keys() - known:
        for right in known - entry.keys():
            if letters(key) == letters(right):
                raise ValueError(f"the metadata has {key!r}, which SigMF spells {right!r}")


def rebased(metadata: Fields, section: str) -> list[Fields]:
    """A section's entries in order, with their samples counted from the dataset's first."""
    starts = [entry.get("core:sample_start", 0) for entry in metadata[section]]
    offset = metadata["global"].get("core:offset", 0)
    if min(starts, default=0) < offset:  # some recorders count from the dataset's start already
        offset = 0
    entries = [
        entry | {"core:sample_start": start - offset}
        for entry, start in zip(metadata[section], starts, strict=True)
    ]
    return sorted(entries, key=lambda entry: entry["core:sample_start"])


def read_captures(metadata: Fields, length: int) -> tuple[Capture, ...]:
    captures = [
        Capture(
            entry["core:sample_start"], entry.get("core:frequency"), _parse_time(entry.get("core:datetime"))
        )
        for entry in rebased(metadata, "captures")
        if entry["core:sample_start"] < length
    ]
    return tuple(captures if captures and captures[0].sample == 0 else [Capture(), *captures])


def _parse_time(text: str | None) -> datetime | None:
    if not text:
        return None
    try:
        time = (
            sigmf.utils.parse_iso8601_datetime(text) if text.endswith("Z") else datetime.fromisoformat(text)
        )
    except ValueError as error:
        raise ValueError(f"core:datetime {text!r} is not a time such as 2024-05-01T12:00:00Z") from error
    return time.astimezone(timezone.utc) if time.tzinfo else time.replace(tzinfo=timezone.utc)


def read_annotations(metadata: Fields, recording: Recording) -> Iterator[Annotation]:
    for entry in rebased(metadata, "annotations"):
        sample, band = entry["core:sample_start"], None
        if all(edge in entry for edge in EDGES):
            lower, upper = (entry[edge] for edge in EDGES)
            centre = recording.capture_at(sample).frequency or 0.0
            # SigMF allows both: edges on the air, and edges from the centre.
            band = (lower - centre, upper - centre) if abs(upper - centre) < abs(upper) else (lower, upper)
        others = {k: v for k, v in entry.items() if k.startswith("core:") and k not in USED["annotations"]}
        yield Annotation(sample, entry.get("core:sample_count"), entry.get("core:label"), band, others)


def describe(recording: Recording, datatype: str) -> sigmf.SigMFFile:
    layout = {
        "core:datatype": datatype,
        "core:num_channels": len(recording.channels),
        "core:sample_rate": recording.rate,
        "core:recorder": "gr-sparsefusion",
    }
    annotations = sorted(recording.annotations, key=lambda annotation: annotation.sample)
    return sigmf.SigMFFile(
        {
            "global": recording.description | _known(layout),
            "captures": [_capture_fields(capture) for capture in recording.captures],
            "annotations": [_annotation_fields(annotation, recording) for annotation in annotations],
        }
    )


def _capture_fields(capture: Capture) -> Fields:
    time = capture.time and f"{capture.time.astimezone(timezone.utc):%Y-%m-%dT%H:%M:%S.%fZ}"
    return _known(
        {"core:sample_start": capture.sample, "core:frequency": capture.frequency, "core:datetime": time}
    )


def _annotation_fields(annotation: Annotation, recording: Recording) -> Fields:
    centre = recording.capture_at(annotation.sample).frequency or 0.0
    edges = {key: centre + edge for key, edge in zip(EDGES, annotation.band or (), strict=False)}
    extent = {"core:sample_start": annotation.sample, "core:sample_count": annotation.count}
    return _known(annotation.fields | extent | edges | {"core:label": annotation.label})


def _known(fields: Fields) -> Fields:
    return {key: value for key, value in fields.items() if value is not None}
