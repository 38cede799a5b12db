"""Several recordings as the channels of one."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .channels import listed
from .recording import Annotation, Capture, Lazy, Recording, numbered, omit


def join_files(parts: Sequence[Recording], trim: bool) -> Recording:
    """Files that the user calls simultaneous. Their clocks may be those of several computers."""
    joined = _side_by_side(parts, trim)
    if any(_leads(parts)):
        return joined.remarking(f"the files start at different times ({_starts(parts)}), which is ignored")
    return joined


def join_streams(parts: Sequence[Recording], trim: bool) -> Recording:
    """A collection's streams, which start when they say."""
    _require_alike("sample rates", _rates(parts))
    leads = _leads(parts)
    if any(leads) and not trim:
        raise ValueError(
            f"its streams start at different times ({_starts(parts)}); --trim keeps the time that they "
            "share, and --join on the streams' own files takes them as simultaneous"
        )
    if any(lead >= part.length for part, lead in zip(parts, leads, strict=True)):
        raise ValueError(f"its streams share no time: they start at {_starts(parts)}")
    return _side_by_side([_skip(part, lead) for part, lead in zip(parts, leads, strict=True)], trim)


def _leads(parts: Sequence[Recording]) -> list[int]:
    """How many samples each part holds from before the last one's start."""
    times = [part.captures[0].time for part in parts]
    known, rate = [time for time in times if time], parts[0].rate or 0
    return [round((max(known) - time).total_seconds() * rate) if time else 0 for time in times]


def _starts(parts: Sequence[Recording]) -> str:
    return listed([time.isoformat() for part in parts if (time := part.captures[0].time)])


def _rates(parts: Sequence[Recording]) -> list[str]:
    return [f"{part.rate:.12g}" if part.rate else "none" for part in parts]


def _skip(part: Recording, count: int) -> Recording:
    if count == 0:
        return part

    def moved(capture: Capture) -> Capture:
        fields = omit(capture.fields, ["core:datetime"])
        if capture.sample > count:
            return replace(capture, sample=capture.sample - count, fields=fields)
        if "core:global_index" in fields:
            fields["core:global_index"] += count - capture.sample
        return replace(part.capture_at(count), sample=0, fields=fields)

    current = sum(capture.sample <= count for capture in part.captures) - 1
    samples = part.samples
    return replace(
        part,
        samples=Lazy(samples.dtype, part.length - count, lambda start, n: samples.read(start + count, n)),
        captures=tuple(map(moved, part.captures[current:])),
        annotations=tuple(filter(None, (note.counted_from(count) for note in part.annotations))),
        description=omit(part.description, ["core:offset"]),
    )


def _side_by_side(parts: Sequence[Recording], trim: bool) -> Recording:
    """With the first part's format, tuning and time, and the annotations and fields of all."""
    if len(parts) == 1:
        return parts[0]
    _require_matching(parts, trim)

    def read(start: int, count: int) -> np.ndarray:
        return np.hstack([part.samples.read(start, count) for part in parts])

    length = min(part.length for part in parts)
    samples = Lazy(np.result_type(*(part.samples.dtype for part in parts)), length, read)
    names = tuple(name for part in parts for name in part.channels)
    points = tuple(point for part in parts for point in part.geometry or ())
    notes: dict[str, Annotation] = {repr(note): note for part in parts for note in part.annotations}
    merged = replace(
        parts[0],
        captures=tuple(capture for capture in parts[0].captures if capture.sample < length),
        annotations=tuple(sorted(notes.values(), key=lambda note: note.sample)),
        files=tuple(file for part in parts for file in part.files),
        description=_merged([part.description for part in parts]),
        remarks=tuple(dict.fromkeys(remark for part in parts for remark in part.remarks)),
    )
    return merged.with_channels(
        samples,
        names if len(set(names)) == len(names) else numbered(len(names)),
        points if len(points) == len(names) else None,
    )


def _merged(descriptions: Sequence[dict[str, Any]]) -> dict[str, Any]:
    extensions = {e["name"]: e for each in reversed(descriptions) for e in each.get("core:extensions", ())}
    declared = {"core:extensions": list(extensions.values())} if extensions else {}
    return dict(ChainMap(declared, *descriptions))


def _require_matching(parts: Sequence[Recording], trim: bool) -> None:
    _require_alike("sample rates", _rates(parts))
    _require_alike("kinds of sample", ["IQ" if part.is_complex else "real" for part in parts])
    if not trim:
        _require_alike("lengths", [part.length for part in parts], "; --trim cuts them to the shortest")
    length = min(part.length for part in parts)
    starts = [[start for start in part.segments if start.sample < length] for part in parts]
    for sample in sorted({start.sample for own in starts for start in own}):
        tunings = [part.capture_at(sample).frequency for part in parts]
        known = [f"{hz:.0f}" for hz in tunings if hz is not None]
        _require_alike("centre frequencies", known, "; --frequency overrides them")
    gaps = [[f"at sample {start.sample}" for start in own if start.lost != 0] for own in starts]
    _require_alike("gaps", [" and ".join(own) or "none" for own in gaps])


def _require_alike(what: str, values: Sequence[object], advice: str = "") -> None:
    if len(set(values)) > 1:
        raise ValueError(f"recordings with different {what} ({listed(values)}) cannot be joined{advice}")
