"""Saving results: whole or not at all, never over an input, and with a receipt for reruns."""

import itertools
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..recordings.formats import split_name
from . import console, interrupts
from .inputs import Input
from .staging import naming_failures, staging, staging_folder, visible_files


def keep_copy(file: Path, reason: str) -> None:
    """Saves a file that is about to be replaced as NAME.1.SUFFIX, or under the next free number."""
    names = (file.with_name(f"{file.stem}.{number}{file.suffix}") for number in itertools.count(1))
    kept = next(name for name in names if not os.path.lexists(name))
    with staging(kept) as folder:
        Path(shutil.copy2(file, folder)).replace(kept)
    console.note(f"the earlier {file} {reason}, so it is kept as {kept}")


@contextmanager
def replacing(final: Path) -> Iterator[Path]:
    """Yields a path to write a report or a picture to, which takes the place of `final` if all goes well."""
    destination = Destination(final, "")
    with staging(final) as folder:
        yield folder / final.name
        if final.is_file() and not destination.is_ours(final):
            if final.stat().st_size:
                keep_copy(final, "is not known to be an untouched result")
            final.unlink()
        destination.publish(folder / final.name, (), None)


@contextmanager
def new_capture(folder: Path, name: str) -> Iterator[tuple[Path, Path]]:
    """Yields a path to write a live stream's result to, and the path that it will get.

    A live stream cannot be made again. So it takes the next free name (NAME, NAME-2, ...), gets no
    receipt that would let another run replace it, and is not deleted when something fails.
    """
    final = _claim(folder, name)
    staged = staging_folder(final)
    try:
        with naming_failures(final):
            yield staged / final.name, final
            for file in visible_files(staged):
                file.replace(final.with_name(file.name))
    except BaseException:
        if any(file.stat().st_size for file in staged.iterdir()):
            console.note(f"what was captured is left in {staged}")
        else:
            shutil.rmtree(staged)
        raise
    shutil.rmtree(staged)


def _claim(folder: Path, name: str) -> Path:
    """Making its staging folder claims a name, against another run as well."""
    stem, suffix = split_name(name)
    with naming_failures(folder / name):
        folder.mkdir(parents=True, exist_ok=True)
    taken = {entry.name.lstrip(".").partition(".")[0] for entry in folder.iterdir()}
    for free in itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2))):
        if free not in taken:
            with suppress(FileExistsError):
                staging_folder(final := folder / f"{free}{suffix}").mkdir()
                break
    return final


def fingerprint(files: Iterable[Path]) -> dict[str, list[int] | None]:
    def of(file: Path) -> list[int] | None:
        return [(status := file.stat()).st_size, status.st_mtime_ns] if file.exists() else None

    return {str(file): of(file) for file in files}


@dataclass(frozen=True)
class Destination:
    """Where one recording's results go, or a report or a picture.

    A hidden receipt beside them lists the files, what they were made from, and the settings. It
    tells a rerun what is finished, and which files are ours to replace.
    """

    path: Path
    settings: str

    @property
    def _receipt(self) -> Path:
        return self.path.with_name(f".{self.path.name}.receipt")

    def finished(self) -> Any:
        """The summary of an earlier run whose inputs, settings and results are unchanged, or None."""
        receipt = self._read_receipt()
        if receipt.get("settings") != self.settings:
            return None
        results = {str(self.path.with_name(name)): mark for name, mark in receipt["results"].items()}
        recorded = receipt["inputs"] | results
        return receipt["summary"] if fingerprint(map(Path, recorded)) == recorded else None

    @contextmanager
    def staging(self, inputs: Sequence[Path]) -> Iterator[Path]:
        """Yields the result's path in a folder of its own, for `publish`."""
        with staging(self.path) as folder:
            self._require_replaceable(self.path, inputs)
            yield folder / self.path.name

    def publish(self, staged: Path, inputs: Sequence[Path], summary: Any) -> None:
        """Moves every visible file beside `staged` into place, a dataset before its metadata."""
        files = visible_files(staged.parent)
        for file in files:
            self._require_replaceable(self.path.with_name(file.name), inputs)
        results = {Path(name).name: mark for name, mark in fingerprint(files).items()}
        outdated = [self.path.with_name(name) for name in self._read_receipt().get("results", ())]
        outdated = [file for file in outdated if self.is_ours(file) and file not in inputs]
        receipt = {
            "settings": self.settings,
            "inputs": fingerprint(inputs),
            "results": results,
            "summary": summary,
        }
        (staged.parent / ".receipt").write_text(json.dumps(receipt))

        with interrupts.held():
            for file in reversed(outdated):
                file.unlink()
            (staged.parent / ".receipt").replace(self._receipt)
            for file in files:
                file.replace(self.path.with_name(file.name))

    def _read_receipt(self) -> dict[str, Any]:
        try:
            return json.loads(self._receipt.read_text())
        except (OSError, ValueError):
            return {}

    def is_ours(self, file: Path) -> bool:
        recorded = self._read_receipt().get("results", {}).get(file.name)
        return recorded is not None and fingerprint([file])[str(file)] == recorded

    def _require_replaceable(self, file: Path, inputs: Sequence[Path]) -> None:
        if file.resolve() in {path.resolve() for path in inputs}:
            raise ValueError(f"the result would replace the input {file}; choose another folder")
        if file.exists() and not self.is_ours(file):
            raise ValueError(f"{file} is in the way, and is not an untouched earlier result; move it away")


def require_distinct(inputs: Sequence[Input], result_of: Callable[[Input], Path]) -> None:
    """Refuses at once a run whose results would fall on each other or on any of its inputs."""
    taken: dict[Path, Input] = {}
    read = {path.resolve(): source for source in inputs for path in source.paths}
    for source in inputs:
        path = result_of(source).resolve()
        if path in read:
            raise ValueError(f"a result would replace the input {read[path].name}; choose another folder")
        if (other := taken.setdefault(path, source)) is not source:
            raise ValueError(f"{other.name} and {source.name} would both be saved as {path}")
