"""Draws docs/images: the demo, the report, a flowgraph and both panels. The report needs Chromium.

xvfb-run -a -s '-screen 0 1600x1200x24' ./gr-sparsefusion python scripts/screenshots.py
"""

import os
import runpy
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gi
from gnuradio import gr
from gnuradio.sparsefusion.simulation import band
from PIL import Image
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication

ROOT = Path(__file__).resolve().parent.parent
IMAGES = ROOT / "docs/images"


def companion() -> Any:
    gi.require_versions({"Gtk": "3.0", "PangoCairo": "1.0"})
    # isort: off
    from gnuradio.grc.gui.Platform import Platform  # first, or Companion's imports go in a circle
    from gnuradio.grc.gui.Application import Application
    # isort: on

    version = (gr.major_version(), gr.api_version(), gr.minor_version())
    platform = Platform(
        version=gr.version(), version_parts=version, prefs=gr.prefs(), install_prefix=gr.prefix()
    )
    platform.build_library()
    application = Application([], platform)
    application.register()
    application.activate()
    return platform


def generate(platform: Any, example: str, image: str | None = None) -> Any:
    """Draws the flowgraph, and returns the top block that Companion generates from it."""
    from gnuradio.grc.gui.Utils import make_screenshot

    flowgraph, program = platform.load_and_generate_flow_graph(str(ROOT / f"examples/{example}.grc"), ".")
    flowgraph.update()
    if image:
        make_screenshot(flowgraph, image)
    return runpy.run_path(program)[example]()


def draw_window(graph: Any, size: tuple[int, int], is_ready: Callable[[Any], bool], image: str) -> None:
    graph.resize(*size)
    graph.show()
    graph.start()
    while not is_ready(graph.panel):
        QTest.qWait(10)
    graph.panel.widget.grab().save(image)
    graph.close()


def has_a_full_waterfall(panel: Any) -> bool:
    return panel.seconds() > 6.55


def has_named_each_device_twice(panel: Any) -> bool:
    return len(panel.widget.events.verdicts) >= 6


def draw_report(image: str) -> None:
    recording = band.crowded_band().save("band")
    command("scan", recording, "--model", band.model_file(), "--report", "band.html")
    offline = [
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--no-proxy-server",
        "--disable-background-networking",
    ]
    picture = ["--window-size=1400,900", "--hide-scrollbars", f"--screenshot={image}"]
    page = Path("band.html").absolute().as_uri()
    subprocess.run(["chromium", "--headless", "--no-sandbox", *offline, *picture, page], check=True)


def command(*words: object) -> None:
    subprocess.run([sys.executable, "-m", "gnuradio.sparsefusion", *map(str, words)], check=True)


with TemporaryDirectory() as home:
    # Companion's default look, whatever the user's own settings are.
    os.environ.update(HOME=home, XDG_CONFIG_HOME=home, XDG_CACHE_HOME=home)
    os.chdir(home)
    platform, application = companion(), QApplication(["screenshots"])
    graphs = generate(platform, "whole_band", "flowgraph.png"), generate(platform, "colliding_bursts")
    draw_window(graphs[0], (1320, 800), has_a_full_waterfall, "panel.png")
    draw_window(graphs[1], (880, 680), has_named_each_device_twice, "source-panel.png")
    draw_report("report.png")
    command("demo", "-o", "demo.png")
    for path in Path().glob("*.png"):
        Image.open(path).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(path, optimize=True)
        shutil.copy(path, IMAGES)
