"""A scanner's events, gathered by emitter for the table, the report, the demo and the panel."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from typing import Any

from .look import COLOURS

Event = Mapping[str, Any]  # the fields that `scan --json` prints

UNKNOWN = "unknown"
VOTES = 9  # an emitter goes by the name that most of its latest events have, so one slip does not show
TUNING_SLACK_HZ = 5e3  # by which a cheap transmitter's frequency wanders


def name_of(label: str | None, kind: int | None) -> str:
    """Strangers that are alike share a kind."""
    if label is not None:
        return label
    return UNKNOWN if kind is None else f"{UNKNOWN} #{kind}"


def frequency_text(event: Event) -> str:
    """On the air if that is known, and else from the centre."""
    on_air = event.get("frequency")
    return f"{event['offset'] / 1e3:+.1f} kHz" if on_air is None else f"{on_air / 1e6:.3f} MHz"


def azimuth_text(event: Event) -> str:
    return "" if event["azimuth"] is None else f"{round(event['azimuth']) % 360}°"


def details(event: Event) -> list[tuple[str, str]]:
    """What is known of an event, in words."""

    def fact(term: str, field: str, layout: str) -> list[tuple[str, str]]:
        return [] if event.get(field) is None else [(term, layout.format(event[field]))]

    error = event.get("azimuth_error")
    is_named = event.get("nearest") is not None or event["label"] is not None
    return [
        ("frequency", frequency_text(event)),
        ("width", f"{event['bandwidth'] / 1e3:.1f} kHz"),
        ("start", f"{event['start']:.4f} s"),
        ("duration", f"{1e3 * event['duration']:.4g} ms"),
        *fact("azimuth", "azimuth", "{:.1f}°" + ("" if error is None else f" ± {error:.1f}°")),
        *fact("elevation", "elevation", "{:.0f}°"),
        *fact("SNR", "snr", "{:.0f} dB"),
        *fact("symbol rate", "symbol_rate", "{:,.0f} baud"),
        *fact("score", "score", "{:.2f}") * is_named,
        *fact("nearest", "nearest", "{}") * (event["label"] is None),
        *[("differs in", ", ".join(event.get("disagreeing") or ()))] * bool(event.get("disagreeing")),
        *[("crowded", "more signals met here than there are antennas")] * bool(event.get("crowded")),
    ]


class Emitter:
    def __init__(self, number: int, first: Event) -> None:
        self.number = number  # in the order of first hearing
        self.latest = first
        self.count = 0
        self._names: deque[tuple[str | None, int | None]] = deque(maxlen=VOTES)

    def hear(self, event: Event) -> None:
        self.latest = event
        self.count += 1
        self._names.appendleft((event["label"], event.get("kind")))

    def rename(self, label: str | None, kind: int | None = None) -> None:
        self._names.clear()
        self._names.append((label, kind))

    @property
    def identity(self) -> tuple[str | None, int | None]:
        """Its label, or for a stranger None and its kind."""
        return Counter(self._names).most_common(1)[0][0]

    @property
    def name(self) -> str:
        return name_of(*self.identity)

    @property
    def colour(self) -> str:
        return COLOURS[self.number % len(COLOURS)]

    @property
    def last_heard(self) -> float:
        return self.latest["start"] + self.latest["duration"]

    def might_send(self, event: Event) -> bool:
        """Whether the event has its name and about its frequency."""
        reach = max(event["bandwidth"] / 2, self.latest["bandwidth"] / 2, TUNING_SLACK_HZ)
        is_near = abs(event["offset"] - self.latest["offset"]) < reach
        return is_near and self._names[0] == (event["label"], event.get("kind"))


class Roster:
    """Keeps the `capacity` emitters that were heard last.

    An array numbers its emitters from 1. With one antenna all are source 0, and go by name and frequency.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._emitters: dict[int, Emitter] = {}  # the latest heard is last
        self.met = 0  # forgotten ones included

    def __iter__(self) -> Iterator[Emitter]:
        return iter(self._emitters.values())

    def __len__(self) -> int:
        return len(self._emitters)

    def add(self, event: Event) -> Emitter:
        key = self._key(event)
        emitter = self._emitters.pop(key, None)
        if emitter is None:
            emitter = Emitter(self.met, event)
            self.met += 1
        self._emitters[key] = emitter
        if len(self._emitters) > self._capacity:
            del self._emitters[next(iter(self._emitters))]
        emitter.hear(event)
        return emitter

    def forget_votes(self) -> None:
        """For when the model has changed: each emitter keeps its name only until its next event."""
        for emitter in self:
            emitter.rename(*emitter.identity)

    def by_frequency(self) -> list[Emitter]:
        return sorted(self, key=lambda emitter: emitter.latest["offset"])

    def _key(self, event: Event) -> int:
        """The source, or a negative number for those that have none of their own."""
        if event["source"]:
            return event["source"]
        known = (key for key, each in reversed(self._emitters.items()) if key < 0 and each.might_send(event))
        return next(known, -1 - self.met)
