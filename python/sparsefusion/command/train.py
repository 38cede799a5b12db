"""The train command."""

from argparse import Namespace
from collections import Counter

from . import console
from .examples import gather
from .model_files import require_destination, save_model


def run(arguments: Namespace) -> int:
    require_destination(arguments.output)
    examples = gather(arguments)
    save_model(examples.classifier(examples.all).model, arguments.output)
    counts = Counter(example.label for example in examples.all)
    console.print_table([("label", "examples"), *counts.items()], "<>")
    print(console.printable(f"Saved {console.counted(len(counts), 'label')} in {arguments.output}"))
    return examples.status
