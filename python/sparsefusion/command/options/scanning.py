"""The subcommands that find and name transmissions."""

import argparse
import math
from pathlib import Path
from typing import Any

from ..console import PROGRAM
from . import values
from .shared import RECORDINGS, add_command, add_reading, add_report, add_running, add_tuning

REPLAY_FORMATS = ("cu8", "cs8", "cs16", "cf32")
IQ_RECORDINGS = "SigMF, raw IQ, WAV or .npy files, folders of them, or - for standard input"
MODEL = "from train, or `common` for the starter model"
GEOMETRY = "circle:RADIUS or line:SPACING in metres, or a file of positions, or one from calibrate"


def add_commands(commands: Any) -> None:
    _add_demo(commands)
    _add_scan(commands)
    _add_classify(commands)
    _add_calibrate(commands)


def _add_demo(commands: Any) -> None:
    add = add_command(commands, "demo", "scan a simulated, crowded band", "demo -o demo.png").add_argument
    add(
        "-o",
        "--output",
        type=values.picture,
        default="sparsefusion-demo.png",
        metavar="PICTURE",
        help="%(default)s",
    )
    add("--seed", type=values.whole(0), default=0, help="another band")


def _add_scan(commands: Any) -> None:
    parser = add_command(
        commands,
        "scan",
        "find every transmission in a band; with an array, separate each and give its bearing",
        "scan g001_433.92M_250k.cu8 --model common",
        "scan kraken.sigmf-meta --array circle:0.25 --model devices.model --report band.html",
        "scan archive --csv --annotate annotated --resume > events.csv",
        f"rtl_sdr -f 433.92M -s 1M - | {PROGRAM} scan - --format cu8 --rate 1M --replay - | rtl_433 -r cu8:-",
    )
    parser.add_argument("recordings", nargs="+", metavar="RECORDING", help=IQ_RECORDINGS)
    parser.add_argument("--model", metavar="MODEL", help=f"name the events: {MODEL}")
    _add_scanning(parser)


def _add_classify(commands: Any) -> None:
    parser = add_command(
        commands,
        "classify",
        "name the rows of tables; on IQ recordings, the same as scan --model",
        "classify faults.model sound.csv vibration.csv --csv",
        "classify devices.model g001_433.92M_250k.cu8",
    )
    parser.add_argument("model", metavar="MODEL", help=MODEL)
    parser.add_argument(
        "recordings", nargs="+", metavar="RECORDING", help=f"{RECORDINGS}; or one CSV table per view"
    )
    _add_scanning(parser)


def _add_scanning(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--array", metavar="GEOMETRY", help=f"unless the recording tells: {GEOMETRY}")
    add("--pause", type=_seconds, metavar="SECONDS", help="repeats closer than this are one event")
    add_style = parser.add_mutually_exclusive_group().add_argument
    add_style("--json", dest="style", action="store_const", const="json", help="print an object per line")
    add_style("--csv", dest="style", action="store_const", const="csv", help="print CSV")
    add_report(parser)

    choosing = parser.add_argument_group("choosing events")
    add = choosing.add_argument
    add(
        "--label",
        action="append",
        default=[],
        metavar="L",
        help="only this name, or unknown; may be repeated",
    )
    add(
        "--source",
        action="extend",
        type=values.numbers,
        default=[],
        metavar="N,...",
        help="only these emitters",
    )
    add_tuning(choosing)

    add = parser.add_argument_group("saving").add_argument
    add("-o", "--annotate", dest="output", type=Path, metavar="FOLDER", help="SigMF with the events marked")
    add("--save", type=Path, metavar="FOLDER", help="each event's clean samples, as SigMF")
    add("--replay", type=Path, metavar="FILE", help="the events in turn, for a decoder: all_250k.cu8, or -")
    add("--replay-rate", type=values.positive, metavar="HZ", help="unless the name tells; 250k")
    add("--replay-format", choices=REPLAY_FORMATS, type=str.lower, help="unless the name tells; cu8")
    add(
        "--teach",
        action="append",
        type=_lesson,
        default=[],
        metavar="N=NAME",
        help="name the kind unknown #N",
    )
    add("--save-model", type=Path, metavar="MODEL", help="the model, with what --teach adds")
    add_reading(parser, can_join=True)
    add_running(parser, can_resume=True)


def _add_calibrate(commands: Any) -> None:
    parser = add_command(
        commands,
        "calibrate",
        "correct an array's cables and antennas, from recordings of a transmitter at known bearings",
        "calibrate 0=ahead.sigmf-meta --array circle:0.25 -o kraken.json",
        "calibrate 0=a.sigmf-meta 120=b.sigmf-meta 240=c.sigmf-meta -o kraken.json",
    )
    add = parser.add_argument
    add(
        "sightings",
        nargs="+",
        type=_sighting,
        metavar="AZIMUTH=RECORDING",
        help="degrees clockwise from the boresight, from 0 to 360, and what was recorded",
    )
    add("-o", "--output", type=values.named(".json"), required=True, metavar="FILE", help="for scan --array")
    add("--array", metavar="GEOMETRY", help=f"unless the recordings tell: {GEOMETRY}")
    add_tuning(parser.add_argument_group("the transmitter's channel, if it is not the strongest"))
    add_reading(parser)
    add_running(parser)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _seconds(text: str) -> float:
    """0.06, 0.06s or 60ms."""
    seconds = _number(text[:-2]) / 1e3 if text.endswith("ms") else _number(text.removesuffix("s"))
    if not 0 < seconds <= 1:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a time above 0 and up to 1 s, such as 0.06 or 60ms"
        )
    return seconds


def _lesson(text: str) -> tuple[int, str]:
    kind, _, name = text.removeprefix("#").partition("=")
    if not (kind.isdecimal() and name.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a kind and its name, such as 3=doorbell")
    return values.whole(0)(kind), name.strip()


def _sighting(text: str) -> tuple[float, str]:
    azimuth, _, name = text.partition("=")
    if not (0 <= _number(azimuth) <= 360 and name):
        raise argparse.ArgumentTypeError(f"{text!r} is not an azimuth and a file, such as 90=east.sigmf-meta")
    return float(azimuth), name
