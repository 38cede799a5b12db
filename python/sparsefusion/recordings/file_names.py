"""The sample rate, the frequency and the time that a file's name gives."""

import re
from datetime import datetime, timezone
from pathlib import Path

from .recording import Capture, ReadOptions
from .units import format_quantity, parse_quantity

GQRX = re.compile(r"gqrx_(\d{8}_\d{6})_(\d+)_(\d+)_fc", re.IGNORECASE)
# Universal Radio Hacker writes the decimal point as an underscore, and may add a bandwidth.
URH = re.compile(r"-(\d+(?:[_.,]\d+)?[KMG]?Hz)-(\d+(?:[_.,]\d+)?[KMG]?Sps)", re.IGNORECASE)
# As in rtl_433, a bare M marks a frequency and a bare k a rate.
FREQUENCY_UNITS, RATE_UNITS = "M|[kMG]?Hz", "k|[kMG]?sps"


def tuning_in_name(path: Path, options: ReadOptions) -> tuple[float | None, Capture, tuple[str, ...]]:
    """The rate, the tuning, and a remark for whichever could be one of several numbers and is left open."""
    if gqrx := GQRX.search(path.name):
        time = datetime.strptime(gqrx[1], "%Y%m%d_%H%M%S").replace(tzinfo=timezone.utc)
        return float(gqrx[3]), Capture(0, float(gqrx[2]), time), ()
    if urh := URH.search(path.name):
        return _value(urh[2]), Capture(0, _value(urh[1])), ()

    rates = _candidates(path.stem, RATE_UNITS) - {options.frequency}
    frequencies = _candidates(path.stem, FREQUENCY_UNITS) - {options.rate}
    doubts = [
        f"by its name the {what} could be {' or '.join(format_quantity(n, unit) for n in sorted(numbers))}; "
        f"give --{what}"
        for what, unit, numbers in (("rate", "S/s", rates), ("frequency", "Hz", frequencies))
        if len(numbers) > 1 and getattr(options, what) is None
    ]
    rate, frequency = (numbers.pop() if len(numbers) == 1 else None for numbers in (rates, frequencies))
    return rate, Capture(0, frequency), tuple(doubts)


def _candidates(name: str, units: str) -> set[float]:
    """In 433_92MHz the underscore may part two words, or be a decimal point."""
    plain = rf"\d+(?:[.,]\d+)?(?:{units})"
    underscored = rf"[1-9]\d{{0,3}}_(?=\d{{1,3}}[MG][a-z])\d+(?:{units})"
    return {
        _value(word)
        for number in (plain, underscored)
        for word in re.findall(rf"(?<![a-z\d.]){number}(?![a-z\d])", name, re.IGNORECASE)
    }


def _value(word: str) -> float:
    return parse_quantity(re.sub("[_,]", ".", word))
