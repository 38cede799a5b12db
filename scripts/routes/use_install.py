"""Uses the install in the given prefix from Python, Companion and the command, in the working folder."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from gnuradio import gr, sparsefusion
from gnuradio.grc.core.platform import Platform
from gnuradio.sparsefusion import estimators
from gnuradio.sparsefusion.simulation.collision import RATE, TRANSMITTERS, collide
from gnuradio.sparsefusion.simulation.transmitters import heard


def check_python(prefix: Path) -> None:
    mapped = [line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()]
    libraries = {name for name in mapped if "libgnuradio-sparsefusion" in name}
    assert libraries
    for file in sparsefusion.__file__, estimators.__file__, *libraries:
        assert Path(file).resolve().is_relative_to(prefix.resolve()), file
    print(f"Python imports {sparsefusion.__file__}")


def check_companion(prefix: Path) -> None:
    wants_prefix = "install_prefix" in inspect.signature(Platform.Config).parameters  # conda-forge's does
    options = {"install_prefix": gr.prefix()} if wants_prefix else {}
    platform = Platform(version=gr.version(), prefs=gr.prefs(), **options)
    platform.build_library()
    installed = {path.name.split(".")[0] for path in prefix.glob("share/gnuradio/grc/blocks/sparsefusion_*")}
    assert installed and installed <= set(platform.blocks), installed - set(platform.blocks)
    print(f"Companion lists {len(installed)} blocks")


def write_sigmf(stem: Path, channels: np.ndarray) -> Path:
    stem.parent.mkdir(parents=True, exist_ok=True)
    channels.T.astype("<c8").tofile(stem.with_suffix(".sigmf-data"))
    fields = {"datatype": "cf32_le", "version": "1.0.0", "sample_rate": RATE, "num_channels": len(channels)}
    metadata = {
        "global": {f"core:{key}": value for key, value in fields.items()},
        "captures": [{"core:sample_start": 0}],
        "annotations": [],
    }
    stem.with_suffix(".sigmf-meta").write_text(json.dumps(metadata))
    return stem.with_suffix(".sigmf-meta")


def command(*words: str | Path) -> str:
    return subprocess.run(["gr-sparsefusion", *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def check_main_job() -> None:
    rng = np.random.default_rng(0)
    for label, transmitter in TRANSMITTERS.items():
        for number in range(3):
            example = heard(rng, transmitter.send(rng, 0.6), RATE, snr_db=25)
            write_sigmf(Path("examples", label, str(number)), example[None])
    recording = write_sigmf(Path("array"), collide(rng).received)

    command("separate", recording, "-o", "sources", "--report", "report.html")
    assert Path("sources/array.sigmf-data").stat().st_size > 0
    command("train", "examples", "-o", "devices.model")
    lines = command("classify", "--json", "devices.model", recording).splitlines()
    labels = {json.loads(line)["label"] for line in lines}
    assert labels >= set(TRANSMITTERS), labels
    print(f"The command separates a SigMF file, and names its {len(TRANSMITTERS)} transmitters")


check_python(Path(sys.argv[1]))
check_companion(Path(sys.argv[1]))
check_main_job()
