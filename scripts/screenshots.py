"""Draws docs/images: the demo, and the flowgraph and panel of examples/colliding_bursts.grc.

xvfb-run -a -s '-screen 0 1600x1200x24' ./gr-sparsefusion python scripts/screenshots.py
"""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import gi
from gnuradio import gr
from PIL import Image
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples/colliding_bursts.grc"
IMAGES = ROOT / "docs/images"


def draw_flowgraph(image: Path, folder: str) -> str:
    """Returns the path of the program that Companion generates from it."""
    gi.require_versions({"Gtk": "3.0", "PangoCairo": "1.0"})
    # isort: off
    from gnuradio.grc.gui.Platform import Platform  # first, or Companion's imports go in a circle
    from gnuradio.grc.gui.Application import Application
    from gnuradio.grc.gui.Utils import make_screenshot
    # isort: on

    version = (gr.major_version(), gr.api_version(), gr.minor_version())
    platform = Platform(
        version=gr.version(), version_parts=version, prefs=gr.prefs(), install_prefix=gr.prefix()
    )
    platform.build_library()
    companion = Application([], platform)
    companion.register()
    companion.activate()
    flowgraph, program = platform.load_and_generate_flow_graph(str(EXAMPLE), folder)
    flowgraph.update()
    make_screenshot(flowgraph, str(image))
    return program


def draw_panel(image: Path, program: str) -> None:
    """Waits for the third collision, so that the list has events and every spectrum is live."""
    application = QApplication(["screenshots"])
    graph = runpy.run_path(program)[EXAMPLE.stem]()
    panel = graph.panel.widget
    graph.resize(880, 680)
    graph.show()
    graph.start()
    while len(panel.events.verdicts) < 6 or sum(row.level.text() != "idle" for row in panel.rows) < 3:
        QTest.qWait(10)
    graph.grab().save(str(image))
    graph.close()
    application.quit()


def shrink(image: Path) -> None:
    Image.open(image).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(image, optimize=True)


with TemporaryDirectory() as home:
    # Companion's default look, whatever the user's own settings are.
    os.environ.update(HOME=home, XDG_CONFIG_HOME=home, XDG_CACHE_HOME=home)
    draw_panel(IMAGES / "panel.png", draw_flowgraph(IMAGES / "flowgraph.png", home))
    subprocess.run(
        [sys.executable, "-m", "gnuradio.sparsefusion", "demo", "-o", f"{home}/demo.png"], check=True
    )
    shutil.copyfile(f"{home}/demo.png", IMAGES / "demo.png")
for name in "demo.png", "flowgraph.png", "panel.png":
    shrink(IMAGES / name)
