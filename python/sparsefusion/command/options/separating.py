"""The subcommands that separate and describe recordings."""

from pathlib import Path
from typing import Any

from . import values
from .shared import RECORDINGS, add_command, add_reading, add_report, add_running, add_separation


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
        help="write the channels without these sources",
    )
    add("--split", action="store_true", help="write a file per source")
    add_report(parser)
    add_separation(parser)
    add_reading(parser, can_join=True)
    add_running(parser, can_resume=True)


def _add_info(commands: Any) -> None:
    parser = add_command(commands, "info", "describe a recording or a model", "info night.edf devices.model")
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_reading(parser)
