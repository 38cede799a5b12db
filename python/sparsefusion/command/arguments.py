"""The command line. Nothing heavy is imported here, so that help and mistakes are answered at once."""

import argparse
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from .. import __version__
from ..recordings.raw import COMPONENTS
from ..recordings.recording import MOST_CHANNELS
from ..recordings.units import parse_quantity
from .console import PROGRAM, printable

RECORDINGS = "SigMF, raw IQ, WAV, EDF, BDF, CSV or .npy files, folders of them, or - for standard input"
EXAMPLES = "a folder FOLDER/<label>/<recordings>, annotated SigMF recordings, or one CSV table per view"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{PROGRAM}: {printable(message)} (see {self.prog} --help)\n")


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = Parser(
        PROGRAM,
        description="Separates signals that share a frequency, and names each from a few examples.",
        epilog=_examples("demo", "separate array.sigmf-meta -o sources", "classify --help"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for add in _add_demo, _add_separate, _add_train, _add_classify, _add_evaluate, _add_info:
        add(commands)
    if words and words[0] in commands.choices:  # so that options may stand between the files
        known = argparse.Namespace(command=words[0])
        return commands.choices[words[0]].parse_intermixed_args(_attach_offsets(words[1:]), known)
    return parser.parse_args(words or ["--help"])


def _attach_offsets(words: Sequence[str]) -> list[str]:
    """argparse would take the -20k of `--offset -20k` for an option."""
    rest = iter(words)
    return [f"{word}={next(rest, '')}" if word == "--offset" else word for word in rest]


def _examples(*lines: str) -> str:
    return "examples:" + "".join(
        f"\n  {line}" if PROGRAM in line else f"\n  {PROGRAM} {line}" for line in lines
    )


def _command(commands: Any, name: str, summary: str, *examples: str) -> argparse.ArgumentParser:
    return commands.add_parser(
        name,
        help=summary,
        description=textwrap.fill(f"{summary[0].upper()}{summary[1:]}."),
        epilog=_examples(*examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def _add_demo(commands: Any) -> None:
    add = _command(
        commands, "demo", "separate and name a simulated collision", "demo -o demo.png"
    ).add_argument
    add(
        "-o",
        "--output",
        type=_picture,
        default="sparsefusion-demo.png",
        metavar="PICTURE",
        help="%(default)s",
    )
    add("--seed", type=_whole(0), default=0, help="another collision")


def _add_separate(commands: Any) -> None:
    parser = _command(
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
        type=_numbers,
        default=(),
        metavar="N,...",
        help="write the channels without these sources",
    )
    add("--split", action="store_true", help="write a file per source")
    _add_report(parser)
    _add_separation(parser)
    _add_reading(parser, can_join=True)
    _add_running(parser, can_resume=True)


def _add_train(commands: Any) -> None:
    parser = _command(
        commands,
        "train",
        "learn a model from a few examples of each label",
        "train examples -o devices.model",
        "train annotated.sigmf-meta -o devices.model",
        "train sound.csv vibration.csv --label fault -o faults.model",
    )
    _add_examples(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="the model file")


def _add_classify(commands: Any) -> None:
    parser = _command(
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
    _add_report(parser)
    _add_separation(parser)
    _add_reading(parser, can_join=True)
    _add_running(parser, can_resume=True)


def _add_evaluate(commands: Any) -> None:
    parser = _command(
        commands,
        "evaluate",
        "cross-validate on labelled examples, and show which labels are confused",
        "evaluate examples --picture confusion.png",
        "evaluate sound.csv vibration.csv",
    )
    _add_examples(parser)
    parser.add_argument("--folds", type=_whole(2), default=5, metavar="N", help="%(default)s unless given")
    parser.add_argument(
        "-o", "--picture", type=_picture, help="draw the confusion matrix: .png, .svg or .pdf"
    )


def _add_info(commands: Any) -> None:
    parser = _command(commands, "info", "describe a recording or a model", "info night.edf devices.model")
    parser.add_argument("files", nargs="+", metavar="FILE")
    _add_reading(parser)


def _add_examples(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("examples", nargs="+", metavar="FOLDER", help=EXAMPLES)
    parser.add_argument(
        "--label", metavar="COLUMN", help="in tables: the one named label, class or target, or the last"
    )
    _add_tuning(parser.add_argument_group("radio channel"))
    _add_reading(parser)
    _add_running(parser)


def _add_report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--report", type=_named(".html", ".htm"), metavar="PAGE", help="write an HTML page")


def _add_tuning(group: Any) -> None:
    group.add_argument("--offset", type=_quantity, metavar="HZ", help="of the radio channel, from the centre")
    group.add_argument(
        "--bandwidth", type=_positive, metavar="HZ", help="keep only a radio channel this wide"
    )


def _add_separation(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("separation")
    add = group.add_argument
    add("--sources", type=_sources, metavar="N", help="a number, or auto to count them, as is done for IQ")
    add(
        "--method", default="auto", metavar="M", help="auto, amuse, sobi, fobi, jade, nonstationary or sparse"
    )
    add("--window", type=_whole(1), metavar="N", help="samples per estimate of a stream")
    add("--align", action=argparse.BooleanOptionalAction, help="correct delays between channels, as for IQ")
    _add_tuning(group)


def _add_reading(parser: argparse.ArgumentParser, can_join: bool = False) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("--rate", type=_positive, metavar="HZ", help="the sample rate, such as 250k or 2.4M")
    add("--frequency", type=_quantity, metavar="HZ", help="the centre frequency")
    add("--format", choices=COMPONENTS, type=str.lower, help="the type of raw samples")
    add(
        "--num-channels",
        type=_whole(1, MOST_CHANNELS),
        metavar="N",
        help="channels interleaved in raw samples",
    )
    add("--channels", type=_words, default=(), metavar="C,...", help="use only these: names, numbers, or 0-3")
    add("--iq", action="store_true", help="real channels are pairs of I and Q")
    if can_join:
        add("--join", action="store_true", help="the files are the channels of one recording")
    add("--trim", action="store_true", help="cut joined files to the shortest")


def _add_running(parser: argparse.ArgumentParser, can_resume: bool = False) -> None:
    add = parser.add_argument_group("many files").add_argument
    add("-j", "--jobs", type=_whole(1), metavar="N", help="files at a time; one per core unless given")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, whose workers see the same files")
    if can_resume:
        add("--resume", action="store_true", help="skip what an earlier run with these settings finished")


def _quantity(text: str) -> float:
    try:
        return parse_quantity(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _positive(text: str) -> float:
    if not 0 < (value := _quantity(text)) <= 1e12:
        raise argparse.ArgumentTypeError(f"{text} is not above 0 and at most 1000G")
    return value


def _whole(least: int, most: int = 10**9) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not (text.strip().isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most:,}")
        return int(text)

    return convert


def _sources(text: str) -> int | str:
    return "auto" if text in ("auto", "0") else _whole(0)(text)


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in text.split(","))


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(sorted(set(map(_whole(0), _words(text)))))


def _named(*suffixes: str) -> Callable[[str], Path]:
    """The suffix also keeps a slip of the hand from replacing a recording."""

    def convert(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"{text!r} does not end in {' or '.join(suffixes)}")
        return Path(text)

    return convert


_picture = _named(".png", ".svg", ".pdf")
