"""The command on each format, at a usual size and ten times that, beside a user's own script."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import soundfile
from commands import RATE, at_antennas, command, measured
from measure import BUILD, peers_python, table

IQ_LENGTH = 1 << 20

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


def script(*lines: str, given: Path) -> tuple[float, float, float]:
    names = f"f, out = {str(given)!r}, {str(given.with_stem('result'))!r}"
    return measured(peers_python(), "-I", "-W", "ignore", "-c", "\n".join([names, *lines]))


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
    rng, rate, length = np.random.default_rng(0), ("--rate", RATE), IQ_LENGTH // 8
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
        yield (
            f"separate {name} by {IQ_LENGTH:,}",
            command("separate", *words, *rate, "-o", folder / "out"),
            None,
        )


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
    title = "The command beside a script with FastICA or an SVM, at the length given / at ten times that"
    header = (
        "Work, channels or features by length",
        "Processor s",
        "Peak MiB",
        "Script's s",
        "Its MiB",
        "Lead",
    )
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        table(title, header, every_format(Path(folder)))
