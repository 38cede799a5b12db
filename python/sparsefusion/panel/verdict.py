"""A classifier's message about one event."""

from dataclasses import dataclass
from typing import Any

import pmt

UNKNOWN = "unknown"


@dataclass
class Verdict:
    """A somp_classifier's events have only the first three."""

    id: int
    label: str | None
    score: float
    source: int | None = None
    start: float | None = None
    duration: float | None = None
    frequency: float | None = None
    bandwidth: float | None = None
    level: float | None = None
    is_taught: bool = False

    @classmethod
    def from_message(cls, message: Any, center_frequency: float) -> "Verdict":
        def entry(key: str, kind: type) -> Any:
            value = pmt.dict_ref(message, pmt.intern(key), pmt.PMT_NIL)
            return None if pmt.is_null(value) else kind(pmt.to_python(value))

        number, score = entry("id", int), entry("score", float)
        if number is None or score is None:
            raise ValueError("it is not a classifier's dictionary, with an id and a score")
        frequency, offset = entry("frequency", float), entry("offset", float)
        if frequency is None and offset is not None:
            frequency = center_frequency + offset
        measures = {key: entry(key, float) for key in ("start", "duration", "bandwidth", "level")}
        return cls(number, entry("label", str), score, entry("source", int), frequency=frequency, **measures)

    @property
    def name(self) -> str:
        return UNKNOWN if self.label is None else self.label
