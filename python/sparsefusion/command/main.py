"""Runs a subcommand, and turns whatever stops it into one line and an exit status."""

import importlib
import os
import signal
import sys
from collections.abc import Sequence

from . import console, interrupts
from .arguments import parse

BROKEN_PIPE = 128 + signal.SIGPIPE


def main(words: Sequence[str] | None = None) -> int:
    arguments = parse(sys.argv[1:] if words is None else words)
    try:
        with interrupts.handled():
            status = importlib.import_module(f".{arguments.command}", __package__).run(arguments)
            sys.stdout.flush()
    except KeyboardInterrupt:
        console.note("interrupted")
        return interrupts.exit_status()
    except BrokenPipeError:  # `| head` has seen enough
        _abandon_output()
        return BROKEN_PIPE
    except console.AlreadyReportedError:
        return 1
    except console.USER_ERRORS as error:
        console.note(console.explain(error))
        try:
            sys.stdout.flush()
        except OSError:
            _abandon_output()
        return 1
    return status


def _abandon_output() -> None:
    """Python would try to flush it again on exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
