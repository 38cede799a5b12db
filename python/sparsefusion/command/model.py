"""The model command: listing and correcting a model's examples."""

import re
import shutil
import unicodedata
from argparse import Namespace
from pathlib import Path
from typing import Any

from .. import _native
from . import console
from .labels import storable
from .model_files import require_destination, save_model

WORDS = {
    "list": (0, 0, "nothing more"),
    "rename": (2, 2, "the old label and the new one"),
    "remove": (0, None, "labels, or --examples"),
    "merge": (1, None, "the models to add"),
    "undo": (0, 0, "nothing more"),
}


def run(arguments: Namespace) -> int:
    action, words = arguments.action, arguments.words
    least, most, wanted = WORDS[action]
    removes_nothing = action == "remove" and not (words or arguments.examples)
    if len(words) < least or (most is not None and len(words) > most) or removes_nothing:
        raise ValueError(f"after the model, {action} takes {wanted}")
    if arguments.examples and action != "remove":
        raise ValueError("--examples is for remove")
    if arguments.output and action in ("list", "undo"):
        raise ValueError("--output is for rename, remove and merge")
    if action == "list":
        _list(_native.open_model(arguments.model))
    elif action == "undo":
        _undo(Path(arguments.model))
    else:
        _edit(arguments)
    return 0


def _list(model: Any) -> None:
    examples = zip(range(len(model)), model.example_labels, model.example_groups, strict=True)
    console.print_table([("example", "label", "from"), *examples], "><<")


def _edit(arguments: Namespace) -> None:
    path = Path(arguments.model)
    require_destination(arguments.output or path)
    model = _native.Model.load(path)
    if arguments.action == "rename":
        model.rename(*(_as_spelt_in(model, word) for word in arguments.words))
    elif arguments.action == "remove":
        model.remove_examples(arguments.examples)  # first, while the numbers hold
        for label in dict.fromkeys(arguments.words):
            model.remove_label(_as_spelt_in(model, label))
    else:
        for other in arguments.words:
            with console.concerning(other):
                model.merge(_native.Model.load(other))
    model = _native.Classifier(model).model
    if arguments.output and arguments.output.resolve() != path.resolve():
        save_model(model, arguments.output)
    elif kept := model.save(path, keep_earlier=True):
        console.note(f"the earlier model is kept as {kept[0]}, and `model undo {path}` brings it back")
    _summarize(model, arguments.output or path)


def _undo(path: Path) -> None:
    """Moves the latest numbered copy back. What it replaces is kept too."""
    numbered = re.compile(rf"{re.escape(path.stem)}\.(\d+){re.escape(path.suffix)}")
    current = _native.Model.load(path)
    copies = [
        (file.stat().st_mtime_ns, int(match[1]), file)
        for file in path.parent.iterdir()
        if (match := numbered.fullmatch(file.name))
    ]
    if not copies:
        raise ValueError(f"{path} has no earlier copy beside it, so there is nothing to undo")
    latest = max(copies)[2]
    earlier = _native.Model.load(latest)
    current.save(undone := path.with_name(f"{path.stem}.undone{path.suffix}"), keep_earlier=True)
    shutil.move(latest, path.resolve())
    console.note(f"{latest} is {path} again, and what it replaced is kept as {undone}")
    _summarize(earlier, path)


def _as_spelt_in(model: Any, label: str) -> str:
    """A typed é may be one sign where the model, from a folder's name, has two."""
    spellings = {unicodedata.normalize("NFC", own): own for own in model.labels}
    label = storable(label)
    return label if label in model.labels else spellings.get(unicodedata.normalize("NFC", label), label)


def _summarize(model: Any, path: Path) -> None:
    examples, labels = console.counted(len(model), "example"), console.counted(len(model.labels), "label")
    print(console.printable(f"{path} has {examples} of {labels}"))
