import os

import pytest
from companion_support import ROOT, STAND_INS, keep_forever
from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QApplication


@pytest.fixture(scope="session")
def application():
    return keep_forever(QApplication(["tests", "-platform", "offscreen"]))


@pytest.fixture
def qt(application):
    """Puts a test's windows to rest after it."""
    yield
    for window in application.topLevelWidgets():
        window.hide()
        for timer in window.findChildren(QTimer):
            timer.stop()


@pytest.fixture(scope="session")
def companion_environment(tmp_path_factory):
    """Companion caches, and flowgraphs keep their window's size, under the home folder."""
    home = str(tmp_path_factory.mktemp("home"))
    blocks = os.pathsep.join([str(ROOT / "grc"), str(STAND_INS)])
    return {
        **os.environ,
        "HOME": home,
        "XDG_CACHE_HOME": home,
        "XDG_CONFIG_HOME": home,
        "GRC_BLOCKS_PATH": blocks,
    }
