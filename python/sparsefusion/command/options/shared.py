"""Groups of options that several subcommands take."""

import argparse
import textwrap
from typing import Any

from ...recordings.raw import COMPONENTS
from ...recordings.recording import MOST_CHANNELS
from ..console import PROGRAM
from . import values

RECORDINGS = "SigMF, raw IQ, WAV, EDF, BDF, CSV or .npy files, folders of them, or - for standard input"


def usage_examples(*lines: str) -> str:
    return "examples:" + "".join(
        f"\n  {line}" if PROGRAM in line else f"\n  {PROGRAM} {line}" for line in lines
    )


def add_command(commands: Any, name: str, summary: str, *examples: str) -> argparse.ArgumentParser:
    return commands.add_parser(
        name,
        help=summary,
        description=textwrap.fill(f"{summary[0].upper()}{summary[1:]}."),
        epilog=usage_examples(*examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def add_report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--report", type=values.named(".html", ".htm"), metavar="PAGE", help="write an HTML page"
    )


def add_tuning(group: Any) -> None:
    group.add_argument(
        "--offset", type=values.quantity, metavar="HZ", help="of the radio channel, from the centre"
    )
    group.add_argument(
        "--bandwidth", type=values.positive, metavar="HZ", help="keep only a radio channel this wide"
    )


def add_reading(parser: argparse.ArgumentParser, can_join: bool = False) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("--rate", type=values.positive, metavar="HZ", help="the sample rate, such as 250k or 2.4M")
    add("--frequency", type=values.quantity, metavar="HZ", help="the centre frequency")
    add("--format", choices=COMPONENTS, type=str.lower, help="the type of raw samples")
    add(
        "--num-channels",
        type=values.whole(1, MOST_CHANNELS),
        metavar="N",
        help="channels interleaved in raw samples",
    )
    add(
        "--channels",
        type=values.words,
        default=(),
        metavar="C,...",
        help="use only these: names, numbers, or 0-3",
    )
    add("--iq", action="store_true", help="real channels are pairs of I and Q")
    if can_join:
        add("--join", action="store_true", help="the files are the channels of one recording")
    add("--trim", action="store_true", help="cut joined files to the shortest")


def add_running(parser: argparse.ArgumentParser, can_resume: bool = False) -> None:
    add = parser.add_argument_group("many files").add_argument
    add("-j", "--jobs", type=values.whole(1), metavar="N", help="files at a time; one per core unless given")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, whose workers see the same files")
    if can_resume:
        add("--resume", action="store_true", help="skip what an earlier run with these settings finished")
