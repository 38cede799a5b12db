"""Parses the command line. The options themselves are in `options`."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from .. import __version__
from .console import PROGRAM, printable
from .options import learning, scanning, separating
from .options.shared import usage_examples


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{PROGRAM}: {printable(message)} (see {self.prog} --help)\n")


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = Parser(
        PROGRAM,
        description="Separates signals that share a frequency, and names each from a few examples.",
        epilog=usage_examples("demo", "separate array.sigmf-meta -o sources", "classify --help"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for group in scanning, separating, learning:
        group.add_commands(commands)
    if words and words[0] in commands.choices:  # so that options may stand between the files
        known = argparse.Namespace(command=words[0])
        return commands.choices[words[0]].parse_intermixed_args(_attach_offsets(words[1:]), known)
    return parser.parse_args(words or ["--help"])


def _attach_offsets(words: Sequence[str]) -> list[str]:
    """argparse would take the -20k of `--offset -20k` for an option."""
    rest = iter(words)
    return [f"{word}={next(rest, '')}" if word == "--offset" else word for word in rest]
