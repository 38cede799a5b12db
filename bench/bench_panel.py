"""What the source panel costs: on the stream's threads, and on the window's."""

import time

import numpy as np
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation.transmitters import noise
from measure import table
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication

RATE = 2_400_000
SECONDS = 3


def live_shares(channels: np.ndarray, has_panel: bool) -> tuple[float, float]:
    """The shares of a core that the window's thread and all the others take, at a radio's pace."""
    graph = gr.top_block()
    panel = sparsefusion.source_panel(RATE, len(channels)) if has_panel else None
    sink = panel or blocks.null_sink(gr.sizeof_gr_complex)
    for port, samples in enumerate(channels):
        pace = blocks.throttle(gr.sizeof_gr_complex, RATE)
        graph.connect(blocks.vector_source_c(samples, repeat=True), pace, (sink, port))
    if panel:
        panel.widget.resize(900, 700)
        panel.widget.show()
    graph.start()
    QTest.qWait(500)
    window, whole = time.thread_time(), time.process_time()
    QTest.qWait(1000 * SECONDS)
    window, whole = time.thread_time() - window, time.process_time() - whole
    graph.stop()
    graph.wait()
    if panel:
        panel.widget.deleteLater()
    return window / SECONDS, (whole - window) / SECONDS


def run() -> None:
    _application = QApplication(["bench", "-platform", "offscreen"])
    rows = []
    for sources in 1, 5:
        channels = noise(np.random.default_rng(0), sources << 16).reshape(sources, -1)
        (idle_window, bare), (window, stream) = (live_shares(channels, has) for has in (False, True))
        rows.append((sources, 100 * bare, 100 * stream, 100 * (window - idle_window)))
    header = ("Sources", "Stream into a Null Sink", "Stream into the panel", "Drawing")
    table("Source panel at 2.4 MS/s, in percent of one core", header, rows)
