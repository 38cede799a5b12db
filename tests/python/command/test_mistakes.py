import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from command_samples import COMMAND, radio_mixture, real_mixture, save_sigmf

RECEIVED = radio_mixture()[1]


def visible(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("separate gone.sigmf-meta -o out", "gone.sigmf-meta: No such file"),
        ("separate empty.wav -o out", "the file is empty"),
        ("separate odd.cu8 -o out", "middle of a sample"),
        ("separate lone.sigmf-meta -o out", "metadata but no data"),
        ("separate one.cf32 -o out", "has 1 channel"),
        ("separate one.xyz -o out", "--format"),
        ("separate x.sigmf-meta -o out --sources 4", "3 channels, too few"),
        ("separate x.sigmf-meta -o out --sources -1", "--sources"),
        ("separate x.sigmf-meta -o out --num-channels 2", "has 3 channel(s), not the 2"),
        ("separate x.sigmf-meta -o out --method magic", "magic"),
        ("separate x.sigmf-meta -o out --channels 0,7", "no channel '7'"),
        ("separate x.sigmf-meta -o out --remove 2", "no source 2"),
        ("separate x.sigmf-meta -o out --offset 10k", "needs --bandwidth"),
        ("separate x.sigmf-meta -o out --offset 120k --bandwidth 20k", "leaves the recording"),
        ("separate x.sigmf-meta -o out --rate fast", "'fast' is not a number"),
        ("separate x.sigmf-meta -o out --report x.sigmf-data", "does not end in .html"),
        ("separate x.sigmf-meta -o .", "would replace the input"),
        ("separate x.sigmf-data -o .", "would replace the input"),
        ("separate x.cf32 --num-channels 3 -o .", "x.sigmf-meta is in the way"),
        ("separate x.sigmf-meta x.cf32 -o out", "would both be saved as"),
        ("separate x.sigmf-meta -o one.cf32", "Not a directory"),
        ("separate noise.npy -o out --sources auto", "no source stands out"),
        ("separate x.sigmf-meta", "-o/--output"),
        ("classify MODEL one.cf32", "--rate"),
        ("classify MODEL leads.npy", "--iq"),
        ("classify MODEL x.sigmf-meta --resume", "--annotate"),
        ("classify one.cf32 x.sigmf-meta", "model"),
        ("classify gone.model x.sigmf-meta", "gone.model"),
        ("train x.sigmf-meta -o m", "has no label"),
        ("train x.sigmf-meta -o one.cf32", "is not a model"),
        ("info one.xyz", "model"),
        ("sing", "invalid choice"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(refused, model, line, cause):
    save_sigmf("x", RECEIVED)
    save_sigmf("lone", RECEIVED).with_suffix(".sigmf-data").unlink()
    np.save("leads.npy", real_mixture()[1])
    np.save("noise.npy", np.random.default_rng(0).normal(size=(5000, 3)))
    for name, size in {"empty.wav": 0, "odd.cu8": 7, "one.cf32": 800, "one.xyz": 8, "x.cf32": 2400}.items():
        Path(name).write_bytes(bytes(size))
    before = visible(".")
    assert cause in refused(line.replace("MODEL", str(model)))
    assert visible(".") == before


@pytest.mark.parametrize("name", ["x.sigmf-meta", "x.wav", "x.npy"])
def test_a_write_that_fails_leaves_the_earlier_result_whole(run, refused, name):
    save_sigmf("x", RECEIVED)
    soundfile.write("x.wav", real_mixture(20_000)[1], 100)
    np.save("x.npy", real_mixture(20_000)[1])
    run("separate -o out", name)
    before, limits = visible("out"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))  # stands in for a full disk
    try:
        complaint = refused("separate -o out --sources 2", name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "File too large" in complaint or "disk full" in complaint
    assert visible("out") == before


def test_an_edited_result_is_not_replaced(run, refused):
    np.save("x.npy", real_mixture()[1])
    run("separate x.npy -o out")
    np.save("out/x.npy", [1, 2, 3])
    assert "in the way" in refused("separate x.npy -o out")


def test_a_full_standard_output_gets_one_line(model):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "info", model], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "gr-sparsefusion: No space left on device\n")


@pytest.mark.parametrize("line", ["separate --help", "separate x.npy -o out"])
def test_no_heavy_package_is_loaded_without_need(line):
    np.save("x.npy", real_mixture()[1])
    words = [COMMAND[0], "-X", "importtime", *COMMAND[1:], *line.split()]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert ("examples:" if "--help" in line else "3 sources") in done.stdout
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"sigmf", "pandas", "matplotlib", "sklearn", "scipy", "distributed"}
