"""The header of an EDF or BDF file (Kemp and Olivan 2003). Fields are kept as the bytes that were read."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from functools import cached_property
from typing import IO

FILE_FIELDS = {
    "version": 8,
    "patient": 80,
    "recording": 80,
    "start": 16,
    "header size": 8,
    "kind": 44,
    "number of records": 8,
    "record duration": 8,
    "number of signals": 4,
}
SIGNAL_FIELDS = {
    "label": 16,
    "transducer": 80,
    "unit": 8,
    "physical minimum": 8,
    "physical maximum": 8,
    "digital minimum": 8,
    "digital maximum": 8,
    "filters": 80,
    "samples per record": 8,
    "reserved": 32,
}
RANGES = ("physical minimum", "physical maximum", "digital minimum", "digital maximum")
BYTES_PER_SAMPLE = {b"0       ": 2, b"\xffBIOSEMI": 3}
NUMBER_WIDTH = 8

Fields = dict[str, bytes]


def text(field: bytes) -> str:
    """The standard says ASCII, and UTF-8 for annotations. European recorders write Latin-1."""
    try:
        return field.decode().strip(" \0")
    except UnicodeDecodeError:
        return field.decode("latin-1").strip(" \0")


def _number(fields: Fields, name: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(text(fields[name]).replace(",", "."))):
            return value
    raise ValueError(f"is damaged: its header gives {text(fields[name])!r} as the {name}")


@dataclass(frozen=True)
class Signal:
    fields: Fields

    @property
    def label(self) -> str:
        return text(self.fields["label"])

    @property
    def is_annotations(self) -> bool:
        return self.label in ("EDF Annotations", "BDF Annotations")

    @cached_property
    def per_record(self) -> int:
        if (count := int(_number(self.fields, "samples per record"))) < 1:
            raise ValueError(f"is damaged: its header gives {self.label} {count} samples per record")
        return count

    @cached_property
    def ranges(self) -> tuple[float, ...] | None:
        """As RANGES lists them; None if one is blank, and the signal is read as it is stored."""
        is_blank = not all(text(self.fields[name]) for name in RANGES)
        return None if is_blank else tuple(_number(self.fields, name) for name in RANGES)

    @property
    def is_placeholder(self) -> bool:
        return self.ranges is not None and (
            self.ranges[0] == self.ranges[1] or self.ranges[2] == self.ranges[3]
        )

    @cached_property
    def calibration(self) -> tuple[float, float]:
        """The physical value is gain * code + offset."""
        if self.ranges is None or self.is_placeholder:
            return 1.0, 0.0
        low, high, lowest_code, highest_code = self.ranges
        gain = (high - low) / (highest_code - lowest_code)
        return gain, low - gain * lowest_code

    def spanning(self, low: float, high: float, bytes_per_sample: int) -> "Signal":
        """With the ranges that give these values the finest steps."""
        limit = 1 << (8 * bytes_per_sample - 1)
        high = high if high > low else low + (abs(low) or 1)
        ends = _spelt(low, ROUND_FLOOR), _spelt(high, ROUND_CEILING), str(-limit), str(limit - 1)
        return Signal(self.fields | {name: end.encode() for name, end in zip(RANGES, ends, strict=True)})


def _spelt(value: float, rounding: str) -> str:
    """With all the digits that the field has room for, in any unit from femtotesla up."""
    for digits in range(NUMBER_WIDTH, 0, -1):
        rounded = Context(digits, rounding).create_decimal(value).normalize()
        for spelling in f"{rounded:f}", f"{rounded:e}":
            if len(spelling) <= NUMBER_WIDTH:
                return spelling
    raise ValueError(f"an EDF file cannot hold the value {value}")


@dataclass(frozen=True)
class Header:
    fields: Fields
    signals: tuple[Signal, ...]
    records: int

    @classmethod
    def read(cls, file: IO[bytes], size: int) -> "Header":
        fields = {name: file.read(width) for name, width in FILE_FIELDS.items()}
        if fields["version"] not in BYTES_PER_SAMPLE:
            raise ValueError("does not begin as an EDF or BDF file does")
        count = int(_number(fields, "number of signals"))
        if not 0 < 256 * count <= size - 256:
            raise ValueError(f"is cut short or damaged: its header lists {count} signals")
        columns = {name: [file.read(width) for _ in range(count)] for name, width in SIGNAL_FIELDS.items()}
        signals = tuple(Signal({name: column[n] for name, column in columns.items()}) for n in range(count))
        header = cls(fields, signals, int(_number(fields, "number of records")))
        present, extra = divmod(size - header.size, header.record_bytes)
        if extra or header.records not in (present, -1):  # which means "not known"
            raise ValueError(
                f"is cut short or damaged: its header declares {header.records} records, and it holds "
                f"{present}{' and part of another' if extra else ''}"
            )
        return replace(header, records=present)

    @property
    def size(self) -> int:
        return 256 * (len(self.signals) + 1)

    @property
    def bytes_per_sample(self) -> int:
        return BYTES_PER_SAMPLE[self.fields["version"]]

    @cached_property
    def places(self) -> list[slice]:
        """Each signal's bytes within a record."""
        ends = [0]
        for signal in self.signals:
            ends.append(ends[-1] + signal.per_record * self.bytes_per_sample)
        return list(map(slice, ends, ends[1:]))

    @property
    def record_bytes(self) -> int:
        return self.places[-1].stop

    @property
    def record_duration(self) -> float:
        return _number(self.fields, "record duration")

    @property
    def start(self) -> datetime | None:
        """Local time. None for an anonymized recording."""
        numbers = [int(digits) for digits in re.findall(rb"\d\d?", self.fields["start"])]
        if self.fields["recording"].startswith(b"Startdate X"):
            return None
        with suppress(ValueError):
            day, month, year, hour, minute, second = numbers
            return datetime(year + (1900 if year >= 85 else 2000), month, day, hour, minute, second)
        return None

    def to_bytes(self) -> bytes:
        counts = {
            "header size": self.size,
            "number of records": self.records,
            "number of signals": len(self.signals),
        }
        fields = self.fields | {name: b"%d" % count for name, count in counts.items()}
        cells = [(fields[name], width) for name, width in FILE_FIELDS.items()]
        cells += [
            (s.fields.get(name, b""), width) for name, width in SIGNAL_FIELDS.items() for s in self.signals
        ]
        return b"".join(cell[:width].ljust(width) for cell, width in cells)
