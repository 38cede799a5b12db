"""Ctrl-C, SIGTERM and SIGHUP. All three stop a job promptly, or end a live stream and keep its results."""

import os
import select
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType

from . import console

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Python handles a signal only between native calls, and one of those can take minutes. So a
# watchdog ends a process that has not unwound in this time. Workers go first.
WORKER_GRACE_S, GRACE_S = 1.0, 2.5
PARENT_CHECK_S = 0.2


@dataclass
class _State:
    number: int = 0  # of the signal that came
    holds: int = 0
    ends_input: bool = False
    scratch: set[Path] = field(default_factory=set)


_state = _State()


def requested() -> bool:
    return _state.number != 0


def exit_status() -> int:
    """As a shell reports a signal."""
    return 128 + (_state.number or signal.SIGINT)


def end_input_instead() -> None:
    """From now on a signal interrupts nothing. The reader of a live stream stops when `requested`."""
    _state.ends_input = True


@contextmanager
def held() -> Iterator[None]:
    """A signal that comes inside interrupts at the end, not in between."""
    _state.holds += 1
    try:
        yield
    finally:
        _state.holds -= 1
    if requested() and not (_state.holds or _state.ends_input):
        raise KeyboardInterrupt


@contextmanager
def interruptible() -> Iterator[None]:
    """A worker's job. Between jobs a worker holds signals back."""
    try:
        _state.holds -= 1
        if requested():
            raise KeyboardInterrupt
        yield
    finally:
        _state.holds += 1


@contextmanager
def removed_if_killed(folder: Path) -> Iterator[None]:
    _state.scratch.add(folder)
    try:
        yield
    finally:
        _state.scratch.discard(folder)


@contextmanager
def handled() -> Iterator[None]:
    """Around a whole command. A signal that was set to be ignored, as by nohup, stays so."""
    vars(_state).update(vars(_State()))
    heeded = [number for number in SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    usual = {number: signal.signal(number, _handle) for number in heeded}
    watchdog, inlet, usual_inlet = _start_watchdog(None)
    try:
        yield
    finally:
        signal.set_wakeup_fd(usual_inlet)
        os.write(inlet, b"\0")
        os.close(inlet)
        watchdog.join()  # it closes the pipe's other end
        for number, handler in usual.items():
            signal.signal(number, handler)


def become_worker(parent: int) -> None:
    """In a forked process, which is also to stop when its parent is killed."""
    vars(_state).update(vars(_State(holds=1)))
    signal.signal(signal.SIGTERM, _handle)
    _start_watchdog(parent)


def _handle(number: int, frame: FrameType | None) -> None:
    is_first, _state.number = not requested(), _state.number or number
    if is_first and not (_state.holds or _state.ends_input):
        raise KeyboardInterrupt


def _start_watchdog(parent: int | None) -> tuple[threading.Thread, int, int]:
    """Returns the thread, the descriptor to which signals' numbers now go, and the one before it."""
    outlet, inlet = os.pipe()
    os.set_blocking(inlet, False)
    watchdog = threading.Thread(target=_watch, args=(outlet, parent), daemon=True)
    watchdog.start()
    return watchdog, inlet, signal.set_wakeup_fd(inlet, warn_on_full_buffer=False)


def _watch(outlet: int, parent: int | None) -> None:
    """A zero on the pipe ends the watch."""
    number, waits_left = 0, (WORKER_GRACE_S if parent else GRACE_S) / PARENT_CHECK_S
    while waits_left > 0:
        if select.select([outlet], [], [], PARENT_CHECK_S)[0]:
            if not (arrived := ord(os.read(outlet, 1))):
                os.close(outlet)
                return
            number = number or arrived * (arrived in SIGNALS and not _state.ends_input)
        elif number:
            waits_left -= 1
        elif parent and os.getppid() != parent:
            os.kill(os.getpid(), signal.SIGTERM)
    for folder in list(_state.scratch):
        shutil.rmtree(folder, ignore_errors=True)
    if not parent:
        console.note("interrupted")
    os._exit(128 + number)
