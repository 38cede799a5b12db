"""Frequencies and rates as radio users write them."""

import re

PREFIXES = {"G": 1e9, "M": 1e6, "k": 1e3, "": 1.0}


def parse_quantity(text: str) -> float:
    """250k, 2.4e6, 433.92MHz, 2.4MS/s. Nobody means millihertz, so case does not matter."""
    match = re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?) ?([kmg]?)(?:hz|sps|s/s)?", text.lower())
    if not match:
        raise ValueError(f"{text!r} is not a number such as 250k, 2.4M or 2.4e6")
    return float(f"{float(match[1]) * PREFIXES[match[2].replace('m', 'M').replace('g', 'G')]:.15g}")


def format_quantity(value: float, unit: str) -> str:
    prefix = next((prefix for prefix, size in PREFIXES.items() if abs(value) >= size), "")
    return f"{value / PREFIXES[prefix]:.9g} {prefix}{unit}"
