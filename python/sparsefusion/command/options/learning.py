"""The subcommands that make and test models."""

import argparse
from pathlib import Path
from typing import Any

from . import values
from .shared import add_command, add_reading, add_running, add_tuning

EXAMPLES = "a folder FOLDER/<label>/<recordings>, annotated SigMF recordings, or one CSV table per view"


def add_commands(commands: Any) -> None:
    _add_train(commands)
    _add_evaluate(commands)
    _add_model(commands)


def _add_train(commands: Any) -> None:
    parser = add_command(
        commands,
        "train",
        "learn a model from a few examples of each label",
        "train examples -o devices.model",
        "train annotated.sigmf-meta -o devices.model",
        "train sound.csv vibration.csv --label fault -o faults.model",
        "train gestures --series -o gestures.model",
    )
    _add_examples(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="the model file")


def _add_evaluate(commands: Any) -> None:
    parser = add_command(
        commands,
        "evaluate",
        "cross-validate on labelled examples, and show which labels are confused",
        "evaluate examples --picture confusion.png",
        "evaluate sound.csv vibration.csv --group machine",
    )
    _add_examples(parser)
    parser.add_argument(
        "--folds", type=values.whole(2), default=5, metavar="N", help="%(default)s unless given"
    )
    parser.add_argument(
        "-o", "--picture", type=values.picture, help="draw the confusion matrix: .png, .svg or .pdf"
    )


def _add_model(commands: Any) -> None:
    add = add_command(
        commands,
        "model",
        "list a model's examples, or correct them; every change can be undone",
        "model list devices.model",
        "model rename devices.model dorbell doorbell",
        "model remove devices.model gate --examples 4,7",
        "model merge devices.model neighbour.model -o street.model",
        "model undo devices.model",
    ).add_argument
    add("action", choices=("list", "rename", "remove", "merge", "undo"))
    add("model", metavar="MODEL")
    add("words", nargs="*", default=[], metavar="WORD", help="the labels, or the models to merge into it")
    add(
        "--examples", type=values.numbers, default=(), metavar="N,...", help="to remove, as list numbers them"
    )
    add("-o", "--output", type=Path, metavar="MODEL", help="save the result there instead")


def _add_examples(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("examples", nargs="+", metavar="FOLDER", help=EXAMPLES)
    parser.add_argument(
        "--label", metavar="COLUMN", help="in tables: the one named label, class or target, or the last"
    )
    parser.add_argument(
        "--group",
        metavar="COLUMN",
        help="in tables: rows with one value there are held out together, as by recording or subject",
    )
    parser.add_argument(
        "--series", action="store_true", help="the recordings, or the tables' rows, are raw series of sensors"
    )
    add_tuning(parser.add_argument_group("radio channel"))
    add_reading(parser)
    add_running(parser)
