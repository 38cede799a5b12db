"""EDF and BDF files, read and written a few records at a time."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from .channels import find_channels, listed
from .edf_header import RANGES, Header, Signal, text
from .packed import read_into, widened
from .recording import Annotation, Capture, Lazy, ReadOptions, Recording

TRIGGER = re.compile(r"(status|trig(ger)?s?|sti(m|mulus)?|events?|markers?|mkr)(?![a-z])", re.IGNORECASE)
# EDF+'s time-stamped annotation list: the onset, perhaps a duration, and texts.
TAL = re.compile(rb"([+-]\d+\.?\d*)(?:\x15(\d+\.?\d*))?\x14([^\0]*)\x14\0")
BYTES_PER_READ = 4 << 20


@dataclass(frozen=True)
class Records:
    file: IO[bytes]
    header: Header

    def read(self, first: int, count: int) -> np.ndarray:
        """A row of bytes per record."""
        data = np.empty((count, self.header.record_bytes), np.uint8)
        self.file.seek(self.header.size + first * self.header.record_bytes)
        read_into(self.file, data)
        return data

    def batches(self, first: int = 0, end: int | None = None) -> Iterator[tuple[int, np.ndarray]]:
        end = self.header.records if end is None else end
        step = max(1, BYTES_PER_READ // self.header.record_bytes)
        return ((start, self.read(start, min(step, end - start))) for start in range(first, end, step))

    def values(self, chosen: Sequence[int], dtype: np.dtype, start: int, count: int) -> np.ndarray:
        per_record = self.header.signals[chosen[0]].per_record
        first, end = start // per_record, -(-(start + count) // per_record)
        rows = np.empty((len(chosen), end - first, per_record), dtype)
        for record, data in self.batches(first, end):
            for row, index in zip(rows[:, record - first :][:, : len(data)], chosen, strict=True):
                stored = data[:, self.header.places[index]]
                codes = stored.view("<i2") if self.header.bytes_per_sample == 2 else widened(stored) >> 8
                gain, offset = self.header.signals[index].calibration
                np.add(codes * gain, offset, out=row)
        return rows.reshape(len(chosen), -1)[:, start % per_record :][:, :count].T


def read(path: Path, options: ReadOptions) -> Recording:
    file = path.open("rb")
    records = Records(file, header := Header.read(file, path.stat().st_size))
    ordinary = [index for index, signal in enumerate(header.signals) if not signal.is_annotations]
    if not ordinary:
        raise ValueError("holds no signals, only annotations")
    if header.record_duration <= 0:
        raise ValueError(f"is damaged: its records last {header.record_duration:g} s")
    chosen = [ordinary[n] for n in _choose([header.signals[i] for i in ordinary], header, options.channels)]
    signals = [header.signals[index] for index in chosen]
    is_bdf = header.bytes_per_sample == 3
    dtype = np.dtype(np.float32 if not is_bdf and all(map(_fits_single_precision, signals)) else np.float64)
    captures, annotations = _timeline(records, signals[0].per_record)
    return Recording(
        "BDF" if is_bdf else "EDF",
        Lazy(dtype, header.records * signals[0].per_record, partial(records.values, chosen, dtype)),
        tuple(signal.label for signal in signals),
        partial(_write, original=records, chosen=chosen),
        signals[0].per_record / header.record_duration,
        captures,
        annotations,
        files=(path,),
        set_aside=tuple(header.signals[index].label for index in ordinary if index not in chosen),
    )


def _choose(signals: Sequence[Signal], header: Header, wanted: Sequence[str]) -> list[int]:
    labels = [signal.label for signal in signals]
    if wanted:
        chosen = find_channels(wanted, labels)
    else:
        chosen = [n for n, s in enumerate(signals) if not (TRIGGER.match(s.label) or s.is_placeholder)]
    if not chosen:
        raise ValueError(f"holds only trigger channels and placeholders ({listed(labels)})")
    by_rate = defaultdict(list)
    for index in chosen:
        by_rate[signals[index].per_record / header.record_duration].append(f"{index} {labels[index]}")
    if len(by_rate) > 1:
        groups = "; ".join(f"{rate:g} Hz: {listed(names)}" for rate, names in by_rate.items())
        raise ValueError(
            f"its channels have different rates ({groups}); choose some of one rate with --channels"
        )
    return chosen


def _fits_single_precision(signal: Signal) -> bool:
    """Its 16 bits do, with room to spare, if its range spans zero."""
    return signal.ranges is None or signal.ranges[0] * signal.ranges[1] <= 0


def _timeline(records: Records, per_record: int) -> tuple[tuple[Capture, ...], tuple[Annotation, ...]]:
    """A capture for the start and after each gap of an EDF+D file, and the annotations."""
    header, rate = records.header, per_record / records.header.record_duration
    onsets, notes = _annotation_lists(records)
    is_interrupted = header.fields["kind"][3:5] == b"+D" and len(onsets) == header.records
    starts = [(0, onsets[0] if onsets else 0.0, 0)]  # the sample, its onset, and the samples lost before it
    for record, onset in enumerate(onsets if is_interrupted else ()):
        sample = record * per_record
        if lost := round((onset - starts[-1][1]) * rate) - (sample - starts[-1][0]):
            starts.append((sample, onset, lost))
    ends = [*(start[0] for start in starts[1:]), header.records * per_record]

    def sample_at(seconds: float) -> int:
        index = max(bisect_right(starts, seconds, key=lambda start: start[1]) - 1, 0)
        return min(starts[index][0] + round((seconds - starts[index][1]) * rate), ends[index])

    clock = header.start
    captures = (Capture(n, None, clock and clock + timedelta(seconds=s), lost) for n, s, lost in starts)
    spans = (
        (sample_at(onset), sample_at(onset + duration), label) for onset, duration, label in sorted(notes)
    )
    inside = (Annotation(first, end - first, label).counted_from(0) for first, end, label in spans)
    return tuple(captures), tuple(filter(None, inside))


def _annotation_lists(records: Records) -> tuple[list[float], list[tuple[float, float, str]]]:
    """Each record's onset, which is its first list's, and each text with its onset and duration."""
    header = records.header
    places = [place for place, s in zip(header.places, header.signals, strict=True) if s.is_annotations]
    onsets, notes = [], []
    for _, data in records.batches() if places else ():
        for row in data:
            lists = TAL.findall(b"\0".join(row[place].tobytes() for place in places) + b"\0")
            onsets += [float(onset) for onset, _, _ in lists[:1]]
            for onset, duration, texts in lists:
                notes += [(float(onset), float(duration or 0), text(t)) for t in texts.split(b"\x14") if t]
    return onsets, notes


def _write(recording: Recording, path: Path, original: Records, chosen: list[int]) -> None:
    """The original file, with its header, annotations and other channels, and new values for the chosen."""
    before = original.header
    per_record = before.signals[chosen[0]].per_record
    if (recording.rate, recording.length) != (
        per_record / before.record_duration,
        per_record * before.records,
    ):
        raise ValueError("an EDF file cannot be saved at another rate or length than its header's")
    plan = _plan(recording, before, chosen)
    header = replace(before, signals=tuple(signal for signal, _, _ in plan))
    with path.open("wb") as file:
        file.write(header.to_bytes())
        for first, data in original.batches():
            values = recording.samples.read(first * per_record, len(data) * per_record)
            parts = [
                _encode(values[:, index], signal, header).reshape(len(data), -1)
                if is_new
                else data[:, before.places[index]]
                for signal, is_new, index in plan
            ]
            file.write(np.hstack(parts).tobytes())


def _plan(recording: Recording, before: Header, chosen: list[int]) -> list[tuple[Signal, bool, int]]:
    """Each signal to write, whether it is the recording's or the original's, and its number there."""
    replaced = [before.signals[index] for index in chosen]
    is_in_place = recording.channels == tuple(signal.label for signal in replaced)
    if not is_in_place:
        units = {signal.fields["unit"] for signal in replaced}
        blank = dict.fromkeys(RANGES, b"") | {
            "unit": units.pop() if len(units) == 1 else b"",
            "samples per record": replaced[0].fields["samples per record"],
        }
        replaced = [
            Signal(blank | {"label": name.encode("latin-1", "replace")}) for name in recording.channels
        ]
    extremes = np.array([(chunk.min(axis=0), chunk.max(axis=0)) for chunk in recording.chunks()], float)
    spans = zip(replaced, extremes[:, 0].min(axis=0), extremes[:, 1].max(axis=0), strict=True)
    new = [
        (s.spanning(low, high, before.bytes_per_sample), True, n) for n, (s, low, high) in enumerate(spans)
    ]
    kept = [(signal, False, index) for index, signal in enumerate(before.signals)]
    if is_in_place:
        return [new[chosen.index(index)] if index in chosen else entry for index, entry in enumerate(kept)]
    others = [entry for index, entry in enumerate(kept) if index not in chosen]
    return sorted(others + new, key=lambda entry: entry[0].is_annotations)


def _encode(values: np.ndarray, signal: Signal, header: Header) -> np.ndarray:
    gain, offset = signal.calibration
    codes = np.rint((values.astype(np.float64) - offset) / gain)
    if header.bytes_per_sample == 2:
        return codes.astype("<i2").view(np.uint8)
    return codes.astype("<i4").view(np.uint8).reshape(-1, 4)[:, :3]
