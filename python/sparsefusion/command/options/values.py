"""Converters of an option's text, for argparse's `type`."""

import argparse
from collections.abc import Callable
from pathlib import Path

from ...recordings.units import parse_quantity


def quantity(text: str) -> float:
    try:
        return parse_quantity(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def positive(text: str) -> float:
    if not 0 < (value := quantity(text)) <= 1e12:
        raise argparse.ArgumentTypeError(f"{text} is not above 0 and at most 1000G")
    return value


def whole(least: int, most: int = 10**9) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not (text.strip().isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most:,}")
        return int(text)

    return convert


def source_count(text: str) -> int | str:
    return "auto" if text in ("auto", "0") else whole(0)(text)


def words(text: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in text.split(","))


def words_or_none(text: str) -> tuple[str, ...]:
    return () if text == "none" else tuple(filter(None, words(text)))


def numbers(text: str) -> tuple[int, ...]:
    return tuple(sorted(set(map(whole(0), words(text)))))


def named(*suffixes: str) -> Callable[[str], Path]:
    """The suffix also keeps a slip of the hand from replacing a recording."""

    def convert(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"{text!r} does not end in {' or '.join(suffixes)}")
        return Path(text)

    return convert


picture = named(".png", ".svg", ".pdf")
