"""What the tests of the examples, the panel and the block definitions share."""

import ctypes
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from PyQt5.QtCore import Qt
from PyQt5.QtTest import QTest

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "examples"
STAND_INS = Path(__file__).parent / "stand_ins"


def keep_forever(thing):
    """A stock Qt sink crashes if its widget goes first, and Python's exit frees them in any order."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(thing))
    return thing


def wait_until(condition, seconds=60):
    """Runs Qt's event loop meanwhile."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"still waiting after {seconds} s")
        QTest.qWait(20)
    return result


@contextmanager
def running(graph):
    graph.start()
    try:
        yield
    finally:
        graph.stop()
        graph.wait()


@contextmanager
def in_background(script, *arguments):
    command = [sys.executable, script, *arguments]
    with (
        TemporaryDirectory() as scratch,
        subprocess.Popen(command, env={**os.environ, "TMPDIR": scratch}) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


def click_row(events, row):
    centre = events.visualRect(events.model().index(row, 0)).center()
    QTest.mouseClick(events.viewport(), Qt.LeftButton, pos=centre)


def teach(panel, verdict, name):
    """As a user does: a click on the event, the name, and Enter."""
    click_row(panel.events, panel.events.verdicts.index(verdict))
    QTest.keyClicks(panel.teacher.name, name)
    QTest.keyClick(panel.teacher.name, Qt.Key_Return)
