import numpy as np
import pytest

pytest.importorskip("sigmf")

from command_samples import RATE, save_sigmf, transmission
from gnuradio.sparsefusion.command.main import main


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    """Runs a command line in this process, and returns what it printed."""

    def call(line, *words):
        assert main([*line.split(), *map(str, words)]) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return call


@pytest.fixture
def refused(capsys):
    """Runs a command line that must fail with one line, and returns that line."""

    def call(line, *words):
        try:
            status = main([*line.split(), *map(str, words)])
        except SystemExit as exit:
            status = exit.code
        [complaint] = capsys.readouterr().err.splitlines()
        assert status != 0
        return complaint

    return call


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("examples"), np.random.default_rng(1)
    for label in "doorbell", "power-meter", "tyre-sensor":
        (folder / label).mkdir()
        for number in range(3):
            save_sigmf(folder / label / str(number), transmission(rng, label), RATE)
    return folder


@pytest.fixture(scope="session")
def model(examples, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "devices.model"
    assert main(["train", str(examples), "-o", str(path), "--jobs", "1"]) == 0
    return path
