"""The classify command: `scan --model` for recordings, and its own path for tables."""

from argparse import Namespace

from . import scan
from .scan_stream import ModelName

RECORDINGS_ONLY = ("array", "pause", "label", "source", "save", "replay", "teach", "save_model")


def run(arguments: Namespace) -> int:
    classifier = ModelName.given(arguments.model).load()
    if classifier.model.is_radio:
        return scan.run(arguments)
    for option in RECORDINGS_ONLY:
        if getattr(arguments, option):
            raise ValueError(f"--{option.replace('_', '-')} is for radio recordings, not for tables")
    from .classify_tables import classify_tables

    return classify_tables(classifier, arguments)
