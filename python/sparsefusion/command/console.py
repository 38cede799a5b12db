"""The command's own words and progress bars. They go to standard error, and results to standard output."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar

PROGRAM = "gr-sparsefusion"
USER_ERRORS = (ValueError, OSError, MemoryError, ModuleNotFoundError)

_bars: list = []
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class AlreadyReportedError(Exception):
    """Ends the command when every input has failed, and has had its line."""


def printable(text: str) -> str:
    """A label or a file name with nothing in it that could steer a terminal or break a line."""
    if text.isprintable():
        return text
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)


def note(text: str) -> None:
    if (notes := _collected.get()) is not None:
        notes.append(text)
        return
    clear_bars()
    with suppress(OSError):  # a terminal that has hung up must not stop a capture from being saved
        print(f"{PROGRAM}: {printable(text)}", file=sys.stderr, flush=True)


@contextmanager
def collecting_notes() -> Iterator[list[str]]:
    """For a worker, whose own standard error may be on another machine."""
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)


def explain(error: BaseException, subject: str = "") -> str:
    """The cause, after the file that it concerns."""
    if isinstance(error, OSError) and error.strerror:
        path = os.fsdecode(error.filename) if isinstance(error.filename, str | bytes | os.PathLike) else ""
        is_subject = not path or (subject and os.path.abspath(subject) == os.path.abspath(path))  # noqa: PTH100
        cause = error.strerror if is_subject else f"{path}: {error.strerror}"
    elif isinstance(error, MemoryError):
        cause = "out of memory"
    elif isinstance(error, ModuleNotFoundError):
        cause = f"this needs the Python package {error.name}, which is not installed"
    else:
        cause = " ".join(str(error).split())
    return f"{subject}: {cause}" if subject else cause


@contextmanager
def concerning(subject: object) -> Iterator[None]:
    """Puts a file's name before the errors raised inside."""
    try:
        yield
    except ValueError as error:
        raise ValueError(explain(error, "" if str(subject) in str(error) else str(subject))) from error


def reserve_standard_output() -> None:
    """GNU Radio logs to descriptor 1, among the results. They get a descriptor of their own."""
    results = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = os.fdopen(results, "w", encoding=sys.stdout.encoding, errors="backslashreplace")


@contextmanager
def progress(total: int | None, unit: str, wanted: bool = True) -> Iterator[Callable[[int], object]]:
    """Yields a function that counts finished work. The bar shows on a terminal, once a second has passed."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda count: None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, since workers are forked
    with tqdm(total=total, unit=unit, unit_scale=unit == "S", delay=1, leave=False, miniters=1) as bar:
        _bars.append(bar)
        try:
            yield bar.update
        finally:
            _bars.pop()


def clear_bars() -> None:
    for bar in _bars:
        bar.clear()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_table(rows: Sequence[Sequence[object]], alignment: str) -> None:
    """`alignment` has < or > for each column."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(
            "  ".join(
                f"{cell:{side}{width}}" for cell, side, width in zip(row, alignment, widths, strict=True)
            ).rstrip()
        )
