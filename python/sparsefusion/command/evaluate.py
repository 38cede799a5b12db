"""The evaluate command."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from . import console
from .events import UNKNOWN
from .examples import Example, Examples, gather
from .outputs import replacing


def run(arguments: Namespace) -> int:
    examples = gather(arguments)
    unit = examples.unit
    if len({example.group for example in examples.all}) == 1 < len(examples.all):
        console.note(f"all examples come from one {unit}, so the result flatters")
        unit = "example"
        examples = replace(examples, all=[replace(e, group=str(n)) for n, e in enumerate(examples.all)])
    folds = deal(examples.all, arguments.folds)
    if len(folds) < 2:
        raise ValueError("cross-validation needs at least 2 examples")
    _warn_of_lone_labels(examples.all, unit)

    labels = list(dict.fromkeys(example.label for example in examples.all))
    if all(label.isdecimal() for label in labels):
        labels.sort(key=int)
    confusion = _cross_validate(examples, folds, labels)
    right, total = int(confusion.trace()), int(confusion.sum()) + examples.unheard
    headline = f"Accuracy {right / total:.1%}: {right} of {total}, in {len(folds)} folds by {unit}"
    print(headline + (f"; nothing was heard in {examples.unheard}" if examples.unheard else ""), end="\n\n")
    _print_confusion(labels, confusion)
    if arguments.picture:
        from .pictures import confusion_figure

        with replacing(arguments.picture) as path:
            confusion_figure(labels, confusion, headline).savefig(path, dpi=150)
    return examples.status


def deal(examples: Sequence[Example], count: int) -> list[set[str]]:
    """Deals the recordings into folds, label by label, so that each fold has its share of each."""
    groups = list(dict.fromkeys(example.group for example in sorted(examples, key=lambda e: e.label)))
    return [set(groups[fold::count]) for fold in range(min(count, len(groups)))]


def _warn_of_lone_labels(examples: Sequence[Example], unit: str) -> None:
    groups = Counter(label for label, _ in {(example.label, example.group) for example in examples})
    if lone := sorted(label for label, count in groups.items() if count == 1):
        console.note(
            f"a label with a single {unit} cannot be named while that is held out: {', '.join(lone)}"
        )


def _cross_validate(examples: Examples, folds: Sequence[set[str]], labels: Sequence[str]) -> np.ndarray:
    """Counts with a row per true label and a column per verdict, of which the last is "unknown"."""
    places = {label: place for place, label in enumerate([*labels, None])}
    confusion = np.zeros((len(labels), len(labels) + 1), int)
    with console.progress(len(folds), "fold") as count:
        for fold in folds:
            held_out = [example for example in examples.all if example.group in fold]
            learnt = (example for example in examples.all if example.group not in fold)
            verdicts = _verdicts(examples.classifier(learnt), held_out)  # freed before the next
            for example, verdict in zip(held_out, verdicts, strict=True):
                confusion[places[example.label], places[verdict]] += 1
            count(1)
    return confusion


def _verdicts(classifier: Any, events: Sequence[Example]) -> Iterator[str | None]:
    """Series may differ in length, so each run of one length is a batch."""
    for _, rows in groupby((event.features[0] for event in events), key=len):
        yield from classifier.classify(np.array(list(rows)), threads=0, per_view=False).labels


def _print_confusion(labels: Sequence[str], confusion: np.ndarray) -> None:
    """Columns go by the rows' letters or short names, which keeps the table narrow."""
    is_short = max(map(len, labels)) <= 4
    heads = list(labels) if is_short else [f"[{place + 1}]" for place in range(len(labels))]
    rows: list[Sequence[object]] = [("true \\ named", *heads, UNKNOWN, "right")]
    for place, (head, label, counts) in enumerate(zip(heads, labels, confusion, strict=True)):
        share = f"{counts[place] / counts.sum():.1%}"
        rows.append((label if is_short else f"{head} {label}", *(count or "." for count in counts), share))
    console.print_table(rows, "<" + ">" * (len(labels) + 2))
