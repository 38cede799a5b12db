"""What the panels cost: on the stream's threads, and on the window's."""

import time
from typing import Any

import numpy as np
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import band
from gnuradio.sparsefusion.simulation.antennas import simulated_band
from gnuradio.sparsefusion.simulation.transmitters import noise
from measure import table
from PyQt5.QtCore import QEventLoop, QTimer
from PyQt5.QtWidgets import QApplication

RATE = 2_400_000
SECONDS = 4


def wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def shares(graph: gr.top_block, settling: float) -> tuple[float, float]:
    """The percentages of a core that the window's thread and all the others take."""
    graph.start()
    wait(settling)
    window, whole = time.thread_time(), time.process_time()
    wait(SECONDS)
    window, whole = time.thread_time() - window, time.process_time() - whole
    graph.stop()
    graph.wait()
    return 100 * window / SECONDS, 100 * (whole - window) / SECONDS


def on_noise(channels: np.ndarray, panel: Any) -> tuple[float, float]:
    graph = gr.top_block()
    sink = panel or blocks.null_sink(gr.sizeof_gr_complex)
    for port, samples in enumerate(channels):
        pace = blocks.throttle(gr.sizeof_gr_complex, RATE)
        graph.connect(blocks.vector_source_c(samples, repeat=True), pace, (sink, port))
    if panel:
        panel.widget.resize(900, 700)
        panel.widget.show()
    measured = shares(graph, 0.5)
    if panel:
        panel.widget.deleteLater()
    return measured


def with_scanner_panel() -> tuple[int, float]:
    """The emitters shown, and the percentage of a core for taking in their events and drawing."""
    graph, antennas = gr.top_block(), simulated_band(5, "circle:0.25")
    scanner = sparsefusion.scanner(RATE, 5, band.model_file(), array="circle:0.25", frequency=band.FREQUENCY)
    panel = sparsefusion.scanner_panel(RATE)
    for port in range(5):
        graph.connect((antennas, port), (scanner, port))
    graph.connect(antennas, panel)
    graph.msg_connect(scanner, "signals", panel, "signals")
    panel.widget.resize(1280, 760)
    panel.widget.show()
    drawing, _ = shares(graph, 4)  # until the waterfall is full
    emitters = len(panel.widget.roster)
    panel.widget.deleteLater()
    return emitters, drawing


def run() -> None:
    _application = QApplication(["bench", "-platform", "offscreen"])
    rows = []
    for name, sources in ("Source", 1), ("Source", 5), ("Scanner", 1):
        channels = noise(np.random.default_rng(0), sources << 16).reshape(sources, -1)
        idle_window, bare = on_noise(channels, None)
        is_source = name == "Source"
        panel = sparsefusion.source_panel(RATE, sources) if is_source else sparsefusion.scanner_panel(RATE)
        window, stream = on_noise(channels, panel)
        rows.append((name, sources, bare, stream, window - idle_window))
    header = ("Panel", "Inputs", "Stream into a Null Sink", "Stream into the panel", "Drawing")
    table("Panels on noise at 2.4 MS/s, in percent of one core", header, rows)
    title = "Scanner Panel on the crowded band, in percent of one core"
    table(title, ("Emitters", "Drawing"), [with_scanner_panel()])
