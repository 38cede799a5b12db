"""The command on a 4 GiB recording beside the blocks alone, and on many small files."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from commands import KINDS, RATE, at_antennas, command
from gnuradio import blocks, gr
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.command.flowgraph import buffer_size
from gnuradio.sparsefusion.simulation.transmitters import CONTINUOUS, DEVICES, heard
from measure import BUILD, table

CHANNELS = 4
LOOP = 1 << 20  # samples per channel, which the recording repeats
RECORDING_BYTES = 4 << 30
SMALL_FILES = 100


def flowgraph(channels: np.ndarray, length: int, model: Path | None) -> float:
    """The processor seconds of the blocks alone, with the command's buffers, from memory to nowhere."""
    graph, separator = gr.top_block(), sf.separator_cc(CHANNELS)
    namer = sf.signal_classifier(str(model), RATE, CHANNELS) if model else None
    for port, samples in enumerate(channels):
        player, head = blocks.vector_source_c(samples, repeat=True), blocks.head(gr.sizeof_gr_complex, length)
        for block, output in (player, 0), (head, 0), (separator, port):
            block.set_min_output_buffer(output, buffer_size(CHANNELS))
        graph.connect(player, head, (separator, port))
        graph.connect((separator, port), (namer, port) if namer else blocks.null_sink(gr.sizeof_gr_complex))
    return seconds_of(graph)


def stock_flowgraph(given: Path) -> float:
    """The processor seconds of `separate` as a user would draw it, from file to file."""
    graph, size = gr.top_block(), gr.sizeof_gr_complex
    split, join = blocks.vector_to_streams(size, CHANNELS), blocks.streams_to_vector(size, len(KINDS))
    source, separator = blocks.file_source(size * CHANNELS, str(given)), sf.separator_cc(CHANNELS, len(KINDS))
    graph.connect(source, split)
    for block in source, join:
        block.set_min_output_buffer(0, buffer_size(CHANNELS))
    for port in range(CHANNELS):
        split.set_min_output_buffer(port, buffer_size(CHANNELS))
        graph.connect((split, port), (separator, port))
    for port in range(len(KINDS)):
        separator.set_min_output_buffer(port, buffer_size(CHANNELS))
        graph.connect((separator, port), (join, port))
    graph.connect(join, blocks.file_sink(size * len(KINDS), str(given.with_stem("result"))))
    return seconds_of(graph)


def seconds_of(graph: gr.top_block) -> float:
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

    channels = at_antennas(rng, CHANNELS, LOOP)
    loops = RECORDING_BYTES // channels.nbytes
    with (folder / "large.cf32").open("wb") as file:
        file.writelines([channels.T.tobytes()] * loops)
        os.fsync(file.fileno())

    reading = (folder / "large.cf32", "--num-channels", CHANNELS, "--rate", RATE)
    for name, words, namer in ("classify", [model], model), ("separate", ["-o", folder / "out"], None):
        seconds, _, peak = command(name, *words, *reading)
        blocks_seconds, millions = flowgraph(channels, loops * LOOP, namer), loops * LOOP / 1e6
        stock = "" if namer else millions / stock_flowgraph(folder / "large.cf32")
        yield name, millions / seconds, millions / blocks_seconds, blocks_seconds / seconds, stock, peak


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
    title = f"The command on 4 GiB of cf32: {CHANNELS} channels, {len(KINDS)} sources, by processor time"
    header = (
        "Command",
        "MS/s",
        "The blocks, from memory, MS/s",
        "Ratio",
        "Between file blocks, MS/s",
        "Peak MiB",
    )
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        table(title, header, large_recording(Path(folder)))
        small_header = "Command", "Processor s", "Clock s", "Peak MiB"
        table("The command on small recordings", small_header, small_files(Path(folder)))
