"""Checks of SigMF metadata. Recorders often break the schema, so only the fields in use must be right."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

Fields = dict[str, Any]


class Rule(NamedTuple):
    expected: str
    holds: Callable[[Any], bool]
    convert: Callable[[Any], Any] = lambda value: value


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**63


def _whole(least: int) -> Rule:
    return Rule(f"a whole number from {least}", lambda v: _is_number(v) and least <= v == int(v), int)


TEXT = Rule("text", lambda value: isinstance(value, str))
NUMBER = Rule("a number", _is_number)
RULES = {
    "global": {
        "core:datatype": TEXT,
        "core:num_channels": _whole(1),
        "core:sample_rate": Rule("a number above 0", lambda value: _is_number(value) and value > 0),
        "core:offset": _whole(0),
        "core:trailing_bytes": _whole(0),
        "core:dataset": TEXT,
        "core:sha512": TEXT,
        "core:extensions": Rule("a list of extensions", lambda value: isinstance(value, list | dict)),
        "spatial:channel_index": _whole(0),
    },
    "captures": {
        "core:sample_start": _whole(0),
        "core:global_index": _whole(0),
        "core:header_bytes": _whole(0),
        "core:frequency": NUMBER,
        "core:datetime": TEXT,
        "spatial:phase_offset": NUMBER,
    },
    "annotations": {
        "core:sample_start": _whole(0),
        "core:sample_count": _whole(0),
        "core:label": TEXT,
        "core:freq_lower_edge": NUMBER,
        "core:freq_upper_edge": NUMBER,
    },
}
# Besides `spatial`, which is read, these only describe the samples, so keeping their fields supports them.
EXTENSIONS = ("spatial", "antenna", "capture_details", "signal", "traceability")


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
    _require_spelling(document, RULES)
    if not isinstance(document.get("global"), dict):
        raise ValueError('the metadata has no "global" object')
    fields = _check(document["global"], RULES["global"])
    if "core:datatype" not in fields:
        raise ValueError("the metadata has no core:datatype")
    metadata: Fields = {"global": with_supported_extensions(fields)}
    for section in "captures", "annotations":
        entries = document.get(section) or []
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise ValueError(f'"{section}" in the metadata is not a list of objects')
        valid = ({"core:sample_start": 0} | _check(entry, RULES[section]) for entry in entries)
        metadata[section] = sorted(valid, key=lambda entry: entry["core:sample_start"])
    return metadata


def with_supported_extensions(fields: Fields) -> Fields:
    """Refuses a required extension that we lack, since it may change what the samples mean."""
    extensions = fields.get("core:extensions", [])
    if isinstance(extensions, dict):  # before SigMF 1.0: each name's version, or "optional"
        extensions = [{"name": n, "version": v, "optional": v == "optional"} for n, v in extensions.items()]
    for extension in extensions:
        if not (isinstance(extension, dict) and isinstance(name := extension.get("name"), str)):
            raise ValueError(f"core:extensions in the metadata holds {extension!r}, which has no name")
        if not extension.get("optional", True) and name not in EXTENSIONS:
            raise ValueError(f"cannot be read without the SigMF extension {name!r}, which is not supported")
    return fields | {"core:extensions": extensions} if "core:extensions" in fields else fields


def _check(entry: Fields, rules: dict[str, Rule]) -> Fields:
    _require_spelling(entry, rules)
    fields = {key: value for key, value in entry.items() if value is not None}
    for key in fields.keys() & rules.keys():
        if not rules[key].holds(fields[key]):
            raise ValueError(f"{key} in the metadata is {fields[key]!r}, but must be {rules[key].expected}")
        fields[key] = rules[key].convert(fields[key])
    return fields


def _require_spelling(entry: Fields, known: Fields) -> None:
    """A misspelt core:num_channels would otherwise pass for one channel."""
    for key in entry.keys() - known.keys():
        for right in known.keys() - entry.keys():
            if _letters(key) == _letters(right):
                raise ValueError(f"the metadata has {key!r}, which SigMF spells {right!r}")


@lru_cache(maxsize=1024)
def _letters(key: str) -> str:
    return re.sub("^core|[^a-z0-9]", "", key.strip().lower())
