"""EDF and BDF, through edfio."""

import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from copy import copy, deepcopy
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import edfio
import numpy as np

from .channels import find_channels, listed
from .recording import Annotation, Capture, Lazy, ReadOptions, Recording

TRIGGER = re.compile(r"(status|trig(ger)?s?|sti(m|mulus)?|events?|markers?|mkr)(?![a-z])", re.IGNORECASE)


def read(path: Path, options: ReadOptions) -> Recording:
    edf = _open(path)
    if not edf.signals:
        raise ValueError(f"holds no signals, only {len(edf.annotations)} annotations")
    chosen = _choose(edf.signals, options.channels)
    signals = [edf.signals[index] for index in chosen]
    rate = signals[0].sampling_frequency
    is_bdf = isinstance(edf, edfio.Bdf)
    dtype = np.dtype(np.float32 if not is_bdf and all(map(_spans_zero, signals)) else np.float64)

    def fetch(start: int, count: int) -> np.ndarray:
        rows = np.empty((len(signals), count), dtype)
        for row, signal in zip(rows, signals, strict=True):
            row[:] = signal.get_data_slice(start / rate, (start + count) / rate)
        return rows.T

    return Recording(
        "BDF" if is_bdf else "EDF",
        Lazy(dtype, edf.num_data_records * signals[0].samples_per_data_record, fetch),
        tuple(signal.label for signal in signals),
        partial(_write, original=edf, chosen=chosen),
        rate,
        (Capture(time=_start(edf)),),
        tuple(
            Annotation(round(a.onset * rate), round((a.duration or 0) * rate), a.text)
            for a in edf.annotations
        ),
        files=(path,),
        set_aside=tuple(label for index, label in enumerate(edf.labels) if index not in chosen),
    )


def _open(path: Path) -> Any:
    with path.open("rb") as file:
        version = file.read(8)
    if version not in (b"0       ", b"\xffBIOSEMI"):
        raise ValueError("does not begin as an EDF or BDF file does")
    reader = edfio.read_bdf if version[0] == 0xFF else edfio.read_edf
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        edf = reader(path, header_encoding="latin-1")
    # edfio carries on with the records that are there. A count of -1 only means "not known".
    causes = [str(c.message) for c in complaints if re.search(r"truncated|indicates \d", str(c.message))]
    if causes:
        raise ValueError(f"is cut short or damaged: {causes[-1].split('. ')[0]}")
    return edf


def _choose(signals: Sequence[Any], wanted: Sequence[str]) -> list[int]:
    labels = [signal.label for signal in signals]
    if wanted:
        chosen = find_channels(wanted, labels)
    else:
        chosen = [index for index, label in enumerate(labels) if not TRIGGER.match(label)]
    if not chosen:
        raise ValueError(f"holds only trigger channels ({listed(labels)})")
    by_rate = defaultdict(list)
    for index in chosen:
        by_rate[signals[index].sampling_frequency].append(f"{index} {labels[index]}")
    if len(by_rate) > 1:
        groups = "; ".join(f"{rate:g} Hz: {listed(names)}" for rate, names in by_rate.items())
        raise ValueError(
            f"its channels have different rates ({groups}); choose some of one rate with --channels"
        )
    return chosen


def _spans_zero(signal: Any) -> bool:
    """Then single precision holds its 16 bits with room to spare."""
    with suppress(ValueError):  # edfio reads a signal with no range as it is stored
        return signal.physical_min * signal.physical_max <= 0
    return True


def _start(edf: Any) -> datetime | None:
    with suppress(ValueError):  # an anonymized recording has no date
        return datetime.combine(edf.startdate, edf.starttime)
    return None


def _write(recording: Recording, path: Path, original: Any, chosen: list[int]) -> None:
    """The original file, with its header, annotations and other channels, and new values for the chosen."""
    replaced = [original.signals[index] for index in chosen]
    if (recording.rate, recording.length) != (replaced[0].sampling_frequency, len(replaced[0].digital)):
        raise ValueError("an EDF file cannot be saved at another rate or length than its header's")
    columns = (column.astype(np.float64, copy=False) for column in recording.load().T)
    if recording.channels == tuple(signal.label for signal in replaced):
        edf = deepcopy(original)
        signals = edf.signals
        for index, values in zip(chosen, columns, strict=True):
            signals[index].update_data(values)
    else:
        edf = copy(original)  # which shares the signals that stay
        units = {signal.physical_dimension for signal in replaced}
        unit = units.pop().replace("µ", "u") if len(units) == 1 else ""
        kind = edfio.BdfSignal if isinstance(edf, edfio.Bdf) else edfio.EdfSignal
        make = partial(
            kind, sampling_frequency=replaced[0].sampling_frequency, physical_dimension=_ascii(unit)
        )
        edf.append_signals(
            [
                make(values, label=_ascii(name))
                for name, values in zip(recording.channels, columns, strict=True)
            ]
        )
        edf.drop_signals(chosen)
    path.write_bytes(edf.to_bytes())


def _ascii(text: str) -> str:
    return text.encode("ascii", "replace").decode()
