"""The subcommands that separate and describe recordings."""

import argparse
from pathlib import Path
from typing import Any

from . import values
from .shared import RECORDINGS, add_command, add_reading, add_report, add_running, add_tuning


def add_commands(commands: Any) -> None:
    _add_separate(commands)
    _add_info(commands)


def _add_separate(commands: Any) -> None:
    parser = add_command(
        commands,
        "separate",
        "write each recording's sources as the channels of a file in the same format",
        "separate array.sigmf-meta -o sources --report sources.html",
        "separate --join ant0.cf32 ant1.cf32 --rate 2.4M --offset -300k --bandwidth 200k -o sources",
        "separate night.edf --remove 0,3 -o cleaned",
    )
    add = parser.add_argument
    add("recordings", nargs="+", metavar="RECORDING", help=RECORDINGS)
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="where the results go")
    add(
        "--remove",
        type=values.numbers,
        default=(),
        metavar="N,...",
        help="subtract these sources from the channels, and keep all else",
    )
    add("--split", action="store_true", help="write a file per source")
    add_report(parser)
    _add_separation(parser)
    add = parser.add_argument_group("fitting EEG, ECG and other real signals").add_argument
    add(
        "--high-pass",
        type=values.quantity,
        metavar="HZ",
        help="fit above this frequency; 0 for never (default: 1 if drift would spoil the fit)",
    )
    add(
        "--leave-out",
        type=values.words_or_none,
        metavar="WHAT,...",
        help="do not fit these: annotations' first letters, seconds such as 12-15.5, or none (default: bad)",
    )
    add_reading(parser, can_join=True)
    add_running(parser, can_resume=True)


def _add_separation(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("separation")
    add = group.add_argument
    add(
        "--sources",
        type=values.source_count,
        metavar="N",
        help="a number, or auto to count them, as is done for IQ",
    )
    add(
        "--method", default="auto", metavar="M", help="auto, amuse, sobi, fobi, jade, nonstationary or sparse"
    )
    add("--window", type=values.whole(1), metavar="N", help="samples per estimate of a stream")
    add("--align", action=argparse.BooleanOptionalAction, help="correct delays between channels, as for IQ")
    add(
        "--taps",
        type=values.whole(1),
        metavar="N",
        help="length of the filters against echoes; 1 for a matrix (default: chosen for IQ and sound)",
    )
    add_tuning(group)


def _add_info(commands: Any) -> None:
    parser = add_command(commands, "info", "describe a recording or a model", "info night.edf devices.model")
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_reading(parser)
