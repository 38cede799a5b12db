"""The command on a 4 GiB recording, beside the same blocks in a flowgraph, and on many small files."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from gnuradio import blocks, gr
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.simulation.transmitters import CONTINUOUS, DEVICES, heard, noise
from measure import table

RATE = 2.4e6
CHANNELS = 4
KINDS = ("QPSK", "FM", "FSK")
LOOP = 1 << 20  # samples per channel, which the recording repeats
RECORDING_BYTES = 4 << 30
SMALL_FILES = 100

# A child's peak memory starts at its parent's size, so a small process stands between.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def command(*words: object) -> tuple[float, float, float]:
    """Processor seconds, seconds on the clock, and the peak memory in MiB."""
    line = [sys.executable, "-c", METER, sys.executable, "-m", "gnuradio.sparsefusion", *map(str, words)]
    start = time.perf_counter()
    seconds, peak = map(float, subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout.split())
    return seconds, time.perf_counter() - start, peak / 1024


def flowgraph(channels: np.ndarray, length: int, model: Path | None) -> float:
    """The processor seconds of the blocks alone, which read memory and write nothing."""
    graph, separator = gr.top_block(), sf.separator_cc(CHANNELS)
    namer = sf.signal_classifier(str(model), RATE, CHANNELS) if model else None
    for port, samples in enumerate(channels):
        head = blocks.head(gr.sizeof_gr_complex, length)
        graph.connect(blocks.vector_source_c(samples, repeat=True), head, (separator, port))
        graph.connect((separator, port), (namer, port) if namer else blocks.null_sink(gr.sizeof_gr_complex))
    start = time.process_time()
    graph.run()
    return time.process_time() - start


def large_recording(folder: Path) -> Iterator[tuple[object, ...]]:
    rng = np.random.default_rng(0)
    for kind in KINDS:
        (folder / "examples" / kind).mkdir(parents=True)
        for number in range(3):
            example = heard(rng, CONTINUOUS[kind](rng, RATE, 0.1), RATE, 20)
            example.tofile(folder / "examples" / kind / f"{number}_2400k.cf32")
    model = folder / "large.model"
    command("train", folder / "examples", "-o", model)

    sent = np.array([CONTINUOUS[kind](rng, RATE, LOOP / RATE) for kind in KINDS])
    steering = np.exp(1j * np.outer(np.arange(CHANNELS), [-1.5, 0.2, 1.8]))
    channels = (steering @ sent + [noise(rng, LOOP, -20) for _ in range(CHANNELS)]).astype(np.complex64)
    loops = RECORDING_BYTES // channels.nbytes
    with (folder / "large.cf32").open("wb") as file:
        file.writelines([channels.T.tobytes()] * loops)
        os.fsync(file.fileno())

    reading = (folder / "large.cf32", "--num-channels", CHANNELS, "--rate", RATE)
    for name, words, namer in ("classify", [model], model), ("separate", ["-o", folder / "out"], None):
        seconds, _, peak = command(name, *words, *reading)
        blocks_seconds, millions = flowgraph(channels, loops * LOOP, namer), loops * LOOP / 1e6
        yield name, millions / seconds, millions / blocks_seconds, blocks_seconds / seconds, peak


def small_files(folder: Path) -> Iterator[tuple[object, ...]]:
    rng = np.random.default_rng(0)
    for number in range(SMALL_FILES):
        name = list(DEVICES)[number % len(DEVICES)]
        (folder / "devices" / name).mkdir(parents=True, exist_ok=True)
        recording = heard(rng, DEVICES[name](rng, 250e3), 250e3, 20, margin_s=0.2)
        recording.tofile(path := folder / "devices" / name / f"{number}_250k.cf32")
    model = folder / "devices.model"
    lines = {
        "--help": ["--help"],
        f"train, {SMALL_FILES} recordings": ["train", folder / "devices", "-o", model],
        "classify, 1 recording": ["classify", model, path],
        f"classify, {SMALL_FILES} recordings, one core": ["classify", model, folder / "devices", "-j", 1],
        f"classify, {SMALL_FILES} recordings": ["classify", model, folder / "devices"],
        "demo": ["demo", "-o", folder / "demo.png"],
    }
    for name, words in lines.items():
        yield name, *command(*words)


def run() -> None:
    build = Path(__file__).resolve().parent.parent / "build"  # /tmp may be memory
    with tempfile.TemporaryDirectory(dir=build) as folder:
        table(
            f"The command on 4 GiB of cf32: {CHANNELS} channels, {len(KINDS)} sources, by processor time",
            ["Command", "MS/s", "The blocks, from memory, MS/s", "Ratio", "Peak MiB"],
            large_recording(Path(folder)),
        )
        header = ["Command", "Processor s", "Clock s", "Peak MiB"]
        table("The command on small recordings", header, small_files(Path(folder)))
