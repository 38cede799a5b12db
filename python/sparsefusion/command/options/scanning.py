"""The subcommands that find and name transmissions."""

from pathlib import Path
from typing import Any

from ..console import PROGRAM
from . import values
from .shared import RECORDINGS, add_command, add_reading, add_report, add_running, add_separation


def add_commands(commands: Any) -> None:
    _add_demo(commands)
    _add_classify(commands)


def _add_demo(commands: Any) -> None:
    add = add_command(
        commands, "demo", "separate and name a simulated collision", "demo -o demo.png"
    ).add_argument
    add(
        "-o",
        "--output",
        type=values.picture,
        default="sparsefusion-demo.png",
        metavar="PICTURE",
        help="%(default)s",
    )
    add("--seed", type=values.whole(0), default=0, help="another collision")


def _add_classify(commands: Any) -> None:
    parser = add_command(
        commands,
        "classify",
        "find and name the transmissions in recordings, after separating those with several channels",
        "classify devices.model g001_433.92M_250k.cu8",
        "classify devices.model archive --csv --annotate annotated --resume > events.csv",
        f"rtl_sdr -f 433.92M -s 250k - | {PROGRAM} classify devices.model - --format cu8 --rate 250k",
    )
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="from train")
    add("recordings", nargs="+", metavar="RECORDING", help=f"{RECORDINGS}; or one CSV table per view")
    add_style = parser.add_mutually_exclusive_group().add_argument
    add_style("--json", dest="style", action="store_const", const="json", help="print an object per line")
    add_style("--csv", dest="style", action="store_const", const="csv", help="print CSV")
    add(
        "-o",
        "--annotate",
        dest="output",
        type=Path,
        metavar="FOLDER",
        help="save SigMF with the events marked",
    )
    add_report(parser)
    add_separation(parser)
    add_reading(parser, can_join=True)
    add_running(parser, can_resume=True)
