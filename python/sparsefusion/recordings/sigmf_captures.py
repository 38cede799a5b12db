"""SigMF's captures: the tuning, the clock, and the samples that were lost."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from .recording import Capture, omit
from .sigmf_checks import Fields

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
NANOSECONDS = 10**9
COARSEST_TICK_NS = 10**6  # times in whole seconds are more likely round than rounded


class Stamp(NamedTuple):
    nanoseconds: int  # since 1970
    tick: int  # the nanoseconds that its last digit stands for

    @classmethod
    def parse(cls, text: str) -> "Stamp":
        """datetime drops the digits after the sixth, which matter above 1 MS/s."""
        fraction = re.search(r"(?<=:\d\d)[.,](\d+)", text)
        digits, whole = (fraction[1][:9], text.replace(fraction[0], "")) if fraction else ("", text)
        try:
            time = datetime.fromisoformat(re.sub("[Zz]$", "", whole))
        except ValueError as error:
            raise ValueError(f"core:datetime {text!r} is not a time such as 2024-05-01T12:00:00Z") from error
        seconds = (time.replace(tzinfo=time.tzinfo or timezone.utc) - EPOCH) // timedelta(seconds=1)
        return cls(seconds * NANOSECONDS + int(digits.ljust(9, "0")), 10 ** (9 - len(digits)))

    @property
    def time(self) -> datetime:
        return EPOCH + timedelta(microseconds=self.nanoseconds // 1000)


def read_captures(
    entries: Sequence[Fields], first: int, length: int, rate: float | None
) -> tuple[Capture, ...]:
    """`first` is the number that the entries give to the dataset's first sample."""
    stamps = [
        Stamp.parse(entry["core:datetime"]) if entry.get("core:datetime") else None for entry in entries
    ]
    captures = {0: Capture()}
    for entry, stamp, lost in zip(entries, stamps, _losses(entries, stamps, rate), strict=True):
        sample = max(entry["core:sample_start"] - first, 0)
        if sample < length:
            others = omit(entry, ("core:sample_start", "core:frequency", "core:header_bytes"))
            time = stamp.time if stamp else None
            captures[sample] = Capture(
                sample, entry.get("core:frequency"), time, lost if sample else 0, others
            )
    return tuple(captures.values())


def _losses(
    entries: Sequence[Fields], stamps: Sequence[Stamp | None], rate: float | None
) -> Iterator[int | None]:
    """The samples missing before each capture: by core:global_index if it is given, and else by the times.

    A time shows a gap when it is off by more than half a sample and the rounding of its digits.
    """
    tick = min([COARSEST_TICK_NS, *(stamp.tick for stamp in stamps if stamp)])
    skipped = 0  # samples of the radio's stream that the dataset lacks so far
    latest: tuple[int, Stamp] | None = None  # the last time given, and its place in that stream
    for entry, stamp in zip(entries, stamps, strict=True):
        index = entry["core:sample_start"] + skipped
        lost: int | None = 0
        if "core:global_index" in entry:
            lost = entry["core:global_index"] - index
        elif stamp and latest and rate:
            late = (stamp.nanoseconds - latest[1].nanoseconds) * rate / NANOSECONDS - (index - latest[0])
            lost = round(late) if abs(late) > 0.5 + tick * rate / NANOSECONDS else 0
        elif stamp and latest:
            lost = None
        skipped += lost or 0
        latest = (index + (lost or 0), stamp) if stamp else latest
        yield lost


def capture_fields(capture: Capture, first: int) -> Fields:
    fields = {"core:sample_start": first + capture.sample, "core:frequency": capture.frequency}
    written = capture.fields.get("core:datetime")
    if not (written and written.endswith("Z") and Stamp.parse(written).time == capture.time):
        written = capture.time and f"{capture.time.astimezone(timezone.utc):%Y-%m-%dT%H:%M:%S.%fZ}"
    return fields | omit(capture.fields, fields) | {"core:datetime": written}
