"""The event blocks at 2.4 MS/s, as multiples of real time on one core."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import transmitters
from measure import seconds, table

RATE = 2.4e6
SECONDS = 1.0
REPEATS = 4
LENGTH = round(RATE * SECONDS)

Rng = np.random.Generator


def thousand_examples(rng: Rng) -> sparsefusion.Classifier:
    """Forty recordings' features, each given to 25 examples with a little jitter."""
    model = sparsefusion.signal_model(250e3)
    for name, device in transmitters.DEVICES.items():
        for recording in range(5):
            heard = transmitters.heard(rng, device(rng, 250e3), 250e3, 20)
            features = sparsefusion.signal_examples(heard, 250e3)[0]
            model.learn(features + rng.normal(0, 0.003, (25, len(features))), name, f"{name} {recording}")
    return sparsefusion.Classifier(model)


def busy_band(rng: Rng) -> np.ndarray:
    """Every simulated device twice a second, each time on a frequency of its own."""
    band = transmitters.noise(rng, LENGTH, -20)
    offsets = rng.permutation(np.linspace(-1.05e6, 1.05e6, 16))
    for device, offset in zip([*transmitters.DEVICES.values()] * 2, offsets, strict=True):
        wave = transmitters.tuned(rng, device(rng, RATE), RATE, offset) * rng.uniform(0.3, 1)
        start = rng.integers(LENGTH - len(wave))
        band[start : start + len(wave)] += wave
    return band


def separated(rng: Rng) -> list[np.ndarray]:
    """A separator's five ports: three continuous signals, and two idle."""
    waves = (transmitters.CONTINUOUS[kind](rng, RATE, SECONDS) for kind in ("QPSK", "FM", "OFDM"))
    live = [transmitters.heard(rng, wave, RATE, 20, margin_s=0) for wave in waves]
    return live + [np.zeros(LENGTH, np.complex64)] * 2


def measure(make_block: Callable[[], gr.basic_block], streams: Sequence[np.ndarray]) -> list[object]:
    """Events a second, and real time over the processor time that the block adds to a flowgraph."""
    counts = []

    def flow(files: Sequence[Path], with_block: bool) -> None:
        graph, store = gr.top_block(), blocks.message_debug()
        sink = make_block() if with_block else blocks.null_sink(gr.sizeof_gr_complex)
        for port, path in enumerate(files):
            source = blocks.file_source(gr.sizeof_gr_complex, str(path), True)
            graph.connect(source, blocks.head(gr.sizeof_gr_complex, REPEATS * LENGTH), (sink, port))
        if with_block:
            graph.msg_connect(sink, "events", store, "store")
        graph.run()
        counts.append(store.num_messages())

    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(port)) for port in range(len(streams))]
        for path, samples in zip(files, streams, strict=True):
            samples.tofile(path)
        added = seconds(lambda: flow(files, True)) - seconds(lambda: flow(files, False))
    return [max(counts) / (REPEATS * SECONDS), REPEATS * SECONDS / added]


def run() -> None:
    rng = np.random.default_rng(0)
    model = thousand_examples(rng)
    busy = [busy_band(rng)]

    def classifier(streams: Sequence[np.ndarray]) -> list[object]:
        return measure(lambda: sparsefusion.signal_classifier(model, RATE, len(streams)), streams)

    cases: dict[str, Callable[[], list[object]]] = {
        "signal_classifier, noise": lambda: classifier([transmitters.noise(rng, LENGTH)]),
        "signal_classifier, busy band": lambda: classifier(busy),
        "signal_classifier, five ports, three continuous": lambda: classifier(separated(rng)),
        "event_detector, busy band": lambda: measure(lambda: sparsefusion.event_detector(RATE), busy),
    }
    table(
        f"Events at 2.4 MS/s, with {len(model.model):,} examples",
        ["Work", "Events a second", "Times real time"],
        ([name, *case()] for name, case in cases.items()),
    )
