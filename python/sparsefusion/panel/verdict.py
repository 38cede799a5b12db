"""A classifier's message about one event."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..overview.roster import UNKNOWN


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
    continuous: bool = False
    is_taught: bool = False

    @classmethod
    def from_message(cls, message: Mapping[str, Any], center_frequency: float) -> "Verdict":
        def entry(key: str, kind: type) -> Any:
            return None if message.get(key) is None else kind(message[key])

        number, score = entry("id", int), entry("score", float)
        if number is None or score is None:
            raise ValueError("it is not a classifier's dictionary, with an id and a score")
        frequency, offset = entry("frequency", float), entry("offset", float)
        if frequency is None and offset is not None:
            frequency = center_frequency + offset
        measures = {key: entry(key, float) for key in ("start", "duration", "bandwidth", "level")}
        return cls(
            number,
            entry("label", str),
            score,
            entry("source", int),
            frequency=frequency,
            continuous=bool(message.get("continuous")),
            **measures,
        )

    @property
    def name(self) -> str:
        return UNKNOWN if self.label is None else self.label
