"""The train command."""

from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from .. import _native
from ..recordings.channels import listed
from . import console
from .examples import gather
from .outputs import keep_copy


def run(arguments: Namespace) -> int:
    _require_replaceable(arguments.output)
    examples = gather(arguments)
    model = examples.classifier(examples.all).model
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    if loss := _loss(arguments.output, model):
        keep_copy(arguments.output, loss)
    model.save(arguments.output)
    counts = Counter(example.label for example in examples.all)
    console.print_table([("label", "examples"), *counts.items()], "<>")
    print(console.printable(f"Saved {console.counted(len(counts), 'label')} in {arguments.output}"))
    return examples.status


def _require_replaceable(path: Path) -> None:
    """Only a model is replaced, so that a slip of the hand cannot cost a recording."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder; -o takes the model's file name")
    if path.suffix != ".model" and _holds_data(path) and _load(path) is None:
        raise ValueError(f"{path} is in the way, and is not a model")


def _loss(path: Path, model: Any) -> str | None:
    """Why the file may hold more than an earlier training on the same examples, if it does."""
    if not _holds_data(path):
        return None
    if (earlier := _load(path)) is None:
        return "is not a model that this version reads"
    if dropped := sorted(set(earlier.labels) - set(model.labels)):
        return f"has labels that the new one lacks ({listed(dropped)})"
    if taught := earlier.example_groups.count(""):  # train gives each example its recording or row
        return f"has {console.counted(taught, 'example')} taught live or from Python"
    return None


def _holds_data(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _load(path: Path) -> Any:
    try:
        return _native.Model.load(path)
    except ValueError:
        return None
