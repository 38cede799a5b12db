"""The train command."""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from .. import _native
from . import console
from .examples import gather


def run(arguments: Namespace) -> int:
    _require_replaceable(arguments.output)
    examples = gather(arguments)
    model = examples.classifier(examples.all).model
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    model.save(arguments.output)
    counts = Counter(example.label for example in examples.all)
    console.print_table([("label", "examples"), *counts.items()], "<>")
    print(console.printable(f"Saved {console.counted(len(counts), 'label')} in {arguments.output}"))
    return examples.status


def _require_replaceable(path: Path) -> None:
    """Only a model is replaced, so that a slip of the hand cannot cost a recording."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder; -o takes the model's file name")
    if path.suffix != ".model" and path.exists() and path.stat().st_size:
        try:
            _native.Model.load(path)
        except ValueError as error:
            raise ValueError(f"{path} is in the way, and is not a model") from error
