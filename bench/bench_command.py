"""The command on a 4 GiB recording, on many small files, and on each format beside a user's own script."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import soundfile
from gnuradio import blocks, gr
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.command.flowgraph import buffer_size
from gnuradio.sparsefusion.simulation.transmitters import CONTINUOUS, DEVICES, heard, noise
from measure import table

RATE = 2.4e6
CHANNELS = 4
KINDS = ("QPSK", "FM", "FSK")
LOOP = 1 << 20  # samples per channel, which the recording repeats
RECORDING_BYTES = 4 << 30
SMALL_FILES = 100
BUILD = Path(__file__).resolve().parent.parent / "build"  # /tmp may be memory
SCRIPTS_PYTHON = BUILD / "scripts" / "bin" / "python"

# A child's peak memory starts at its parent's size, so a small process stands between.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""

# What a user would write instead. Each gets the path as `f`, and leaves its result in `out`.
ICA = "from sklearn.decomposition import FastICA; ica = FastICA(whiten='unit-variance', random_state=0)"
WAV = """import soundfile; x, rate = soundfile.read(f, dtype='float32')
soundfile.write(out, ica.fit_transform(x), rate, 'FLOAT')"""
EDF = """import edfio, numpy as np; e = edfio.read_edf(f)
s = ica.fit_transform(np.array([c.data for c in e.signals], 'f4').T)
type(e)([edfio.EdfSignal(c.astype(float), 256) for c in s.T]).write(out)"""
SEPARATING = {
    "wav": WAV,
    "edf": EDF,
    "bdf": EDF.replace("read_edf", "read_bdf").replace("EdfSignal", "BdfSignal"),
    "csv": "import pandas as pd; pd.DataFrame(ica.fit_transform(pd.read_csv(f))).to_csv(out, index=False)",
    "npy": "import numpy as np; np.save(out, ica.fit_transform(np.load(f)))",
}
SVM = """import joblib, pandas as pd; from sklearn import model_selection, svm
x = pd.read_csv(f); y = x.pop('label')"""
NAMING = {
    "train": "joblib.dump(svm.SVC().fit(x, y), out)",
    "classify": "print(*joblib.load(out).predict(x), sep='\\n')",
    "evaluate": "print(model_selection.cross_val_score(svm.SVC(), x, y))",
}


def command(*words: object) -> tuple[float, float, float]:
    return measured(sys.executable, "-m", "gnuradio.sparsefusion", *words)


def script(*lines: str, given: Path) -> tuple[float, float, float]:
    names = f"f, out = {str(given)!r}, {str(given.with_stem('result'))!r}"
    return measured(SCRIPTS_PYTHON, "-I", "-W", "ignore", "-c", "\n".join([names, *lines]))


def install_for_scripts() -> None:
    """The newest releases, whose tuned BLAS makes FastICA several times as fast as the system's may."""
    subprocess.run([sys.executable, "-m", "venv", SCRIPTS_PYTHON.parent.parent], check=True)
    packages = ["edfio", "pandas", "scikit-learn", "soundfile"]
    subprocess.run([SCRIPTS_PYTHON, "-I", "-m", "pip", "install", "--quiet", *packages], check=True)


def measured(*words: object) -> tuple[float, float, float]:
    """Processor seconds, seconds on the clock, and the peak memory in MiB."""
    line = [sys.executable, "-c", METER, *map(str, words)]
    start = time.perf_counter()
    seconds, peak = map(float, subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout.split())
    return seconds, time.perf_counter() - start, peak / 1024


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


def at_antennas(rng: np.random.Generator, count: int, length: int) -> np.ndarray:
    sent = np.array([CONTINUOUS[kind](rng, RATE, length / RATE) for kind in KINDS])
    steering = np.exp(1j * np.outer(np.arange(count), [-1.5, 0.2, 1.8]))
    return (steering @ sent + [noise(rng, length, -20) for _ in range(count)]).astype(np.complex64)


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


def save_real(path: Path, channels: int, length: int) -> None:
    rng = np.random.default_rng(0)
    mixed = (rng.laplace(size=(length, channels)) @ rng.normal(0, 0.01, (channels, channels))).astype("f4")
    match path.suffix:
        case ".wav":
            soundfile.write(path, mixed, 48_000)
        case ".edf":
            edfio.Edf([edfio.EdfSignal(lead.astype(float), 256) for lead in mixed.T]).write(path)
        case ".bdf":
            edfio.Bdf([edfio.BdfSignal(lead.astype(float), 256) for lead in mixed.T]).write(path)
        case ".csv":
            np.savetxt(path, mixed, "%.6f", ",", header=",".join("abcdefg"[:channels]), comments="")
        case ".npy":
            np.save(path, mixed)


Timing = tuple[str, tuple[float, ...], tuple[float, ...] | None]  # the work, the command's, the script's


def real_formats(folder: Path, scale: int) -> Iterator[Timing]:
    sizes = {
        "wav": (3, 480_000),
        "edf": (33, 76_800),
        "bdf": (33, 76_800),
        "csv": (7, 50_000),
        "npy": (7, 300_000),
    }
    for suffix, (channels, length) in sizes.items():
        save_real(path := folder / f"real.{suffix}", channels, length * scale)
        ours = command("separate", path, "-o", folder / "out")
        yield (
            f"separate .{suffix}, {channels} by {length:,}",
            ours,
            script(ICA, SEPARATING[suffix], given=path),
        )


def radio_formats(folder: Path, scale: int) -> Iterator[Timing]:
    """These have no script beside them, since FastICA takes no complex samples."""
    rng, rate, length = np.random.default_rng(0), ("--rate", RATE), LOOP // 8
    parts = at_antennas(rng, 33, length).T.copy().view(np.float32) / 4
    stored = {
        "7.cu8": (parts[:, :14] * 127 + 128).astype("u1"),
        "33.cs16": (parts * 32767).astype("<i2"),
        **{f"{port}.cf32": parts[:, 2 * port : 2 * port + 2] for port in range(3)},
    }
    for name, values in stored.items():
        (folder / name).write_bytes(values.tobytes() * 8 * scale)
    joined = ("--join", *sorted(folder.glob("?.cf32")))
    lines = {
        ".cu8, 7": (folder / "7.cu8", "--num-channels", 7),
        ".cs16, 33": (folder / "33.cs16", "--num-channels", 33),
        "--join .cf32, 3": joined,
        "--join --bandwidth, 3": (*joined, "--bandwidth", RATE / 6),
    }
    for name, words in lines.items():
        yield f"separate {name} by {LOOP:,}", command("separate", *words, *rate, "-o", folder / "out"), None


def feature_table(folder: Path, scale: int) -> Iterator[Timing]:
    rng, path, model = np.random.default_rng(0), folder / "features.csv", folder / "features.model"
    labels = np.arange(1000 * scale) % 10
    features = rng.normal(0, 0.5, (10, 99))[labels] + rng.normal(size=(len(labels), 99))
    pd.DataFrame(features.round(5)).add_prefix("f").assign(label=labels).to_csv(path, index=False)
    for name, words in ("train", [path, "-o", model]), ("classify", [model, path]), ("evaluate", [path]):
        yield f"{name} .csv, 99 by 1,000", command(name, *words), script(SVM, NAMING[name], given=path)


def every_format(folder: Path) -> Iterator[tuple[object, ...]]:
    for timings in real_formats, radio_formats, feature_table:
        usual, tenfold = (list(timings(Path(tempfile.mkdtemp(dir=folder)), scale)) for scale in (1, 10))
        for (name, *small), (_, *large) in zip(usual, tenfold, strict=True):
            cells = (
                (f"{one[0]:.2f} / {ten[0]:.2f}", f"{one[2]:,.0f} / {ten[2]:,.0f}") if one else ("", "")
                for one, ten in zip(small, large, strict=True)
            )
            lead = f"{small[1][0] / small[0][0]:.1f}x / {large[1][0] / large[0][0]:.1f}x" if small[1] else ""
            yield name, *next(cells), *next(cells), lead


def run() -> None:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        table(
            f"The command on 4 GiB of cf32: {CHANNELS} channels, {len(KINDS)} sources, by processor time",
            [
                "Command",
                "MS/s",
                "The blocks, from memory, MS/s",
                "Ratio",
                "Between file blocks, MS/s",
                "Peak MiB",
            ],
            large_recording(Path(folder)),
        )
        header = ["Command", "Processor s", "Clock s", "Peak MiB"]
        table("The command on small recordings", header, small_files(Path(folder)))
    install_for_scripts()
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        table(
            "The command beside a script with FastICA or an SVM, at the length given / at ten times that",
            [
                "Work, channels or features by length",
                "Processor s",
                "Peak MiB",
                "Script's s",
                "Its MiB",
                "Lead",
            ],
            every_format(Path(folder)),
        )
