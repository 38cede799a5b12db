"""The hidden folder in which a result is written, and from which it is renamed in one step."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from . import console, interrupts

LOCK = ".lock"


def staging_folder(final: Path) -> Path:
    """Its name follows from the result's, so nobody need search a large folder for abandoned ones."""
    return final.with_name(f".{final.name[:100]}.partial")


def visible_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if not file.name.startswith("."))


@contextmanager
def staging(final: Path) -> Iterator[Path]:
    """Runs that make the same result take turns. What a killed run left behind is cleared away."""
    folder = staging_folder(final)
    with naming_failures(final), _locked(folder, final), interrupts.removed_if_killed(folder):
        try:
            _clear(folder)
            yield folder
        finally:
            with suppress(OSError):  # the next run may have moved in already
                _clear(folder)
                (folder / LOCK).unlink()
                folder.rmdir()


@contextmanager
def naming_failures(final: Path) -> Iterator[None]:
    """Errors name the result, not its hidden folder."""
    try:
        yield
    except FileExistsError as error:
        raise OSError(error.errno, "Not a directory", str(final.parent)) from error
    except OSError as error:
        is_hidden = not error.filename or Path(os.fsdecode(error.filename)).is_relative_to(
            staging_folder(final)
        )
        if error.strerror and is_hidden:
            raise OSError(error.errno, error.strerror, str(final)) from error
        raise


def _locked(folder: Path, final: Path) -> IO[bytes]:
    """The system frees the lock when the file is closed, or its process dies."""
    final.parent.mkdir(parents=True, exist_ok=True)
    while True:
        with suppress(FileExistsError):
            folder.mkdir()
        with suppress(FileNotFoundError):  # the run that held it has just removed it
            lock = (folder / LOCK).open("wb")
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                console.note(f"waiting for another run to finish {final}")
                fcntl.flock(lock, fcntl.LOCK_EX)
            if os.path.samestat(os.fstat(lock.fileno()), (folder / LOCK).stat()):
                return lock


def _clear(folder: Path) -> None:
    for entry in folder.iterdir():
        if entry.is_dir():
            shutil.rmtree(entry)
        elif entry.name != LOCK:
            entry.unlink()
