"""Saving a model from the command."""

from pathlib import Path
from typing import Any

from .. import _native
from . import console


def require_destination(path: Path) -> None:
    """Refuses before any work what saving would refuse after it."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder; give the model's file name")
    _native.Model.check_destination(path)


def save_model(model: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if kept := model.save(path):
        console.note(f"the earlier {path} {kept[1]}, so it is kept as {kept[0]}")
