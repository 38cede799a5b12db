import shutil
from pathlib import Path

import numpy as np
import pytest
from command_samples import real_mixture
from gnuradio import sparsefusion as sf


def shown(folder="."):
    return {path.name for path in Path(folder).glob("[!.]*")}


def test_retraining_replaces_the_model_and_leaves_nothing_else(run, examples):
    shutil.copytree(examples, "examples")
    Path("x.model").touch()
    run("train examples -o x.model -j 1")
    Path("examples/doorbell/0.sigmf-meta").unlink()
    Path("examples/doorbell/0.sigmf-data").unlink()
    run("train examples -o x.model -j 1")
    assert len(set(sf.Model.load("x.model").example_groups)) == 8
    assert shown() == {"examples", "x.model"}


@pytest.mark.parametrize(("label", "group"), [("doorbell", ""), ("gate", "gate/0.cu8")])
def test_a_model_with_taught_examples_or_other_labels_is_kept(run, model, examples, label, group):
    taught = sf.Model.load(model)
    taught.learn(taught.features[0], label, group)
    taught.save("x.model")
    before = Path("x.model").read_bytes()
    Path("x.1.model").write_text("kept earlier")
    for _ in range(2):
        run("train -o x.model -j 1", examples)
    assert len(sf.Model.load("x.model")) == len(taught) - 1
    assert Path("x.2.model").read_bytes() == before
    assert Path("x.1.model").read_text() == "kept earlier"
    assert shown() == {"x.model", "x.1.model", "x.2.model"}


@pytest.mark.parametrize(
    "line",
    [
        "train EXAMPLES -o x.model",
        "evaluate EXAMPLES --picture x.svg",
        "separate in.npy -o out --report x.html",
    ],
)
def test_a_file_of_anothers_or_an_edited_result_is_kept(run, examples, line):
    np.save("in.npy", real_mixture()[1])
    line, result = f"{line} -j 1".replace("EXAMPLES", str(examples)), Path(line.split()[-1])
    result.write_text("a thesis")
    run(line)
    run(line)
    assert [path.read_text() for path in Path().glob("x.*.*")] == ["a thesis"]
    result.write_bytes(edited := result.read_bytes() + b"a note")
    run(line)
    assert result.with_stem("x.2").read_bytes() == edited != result.read_bytes()


def test_a_model_that_cannot_be_kept_is_not_replaced(refused, examples):
    path = Path("x" * 249 + ".model")  # its copy's name would be too long
    path.write_text("a thesis")
    assert "File name too long" in refused("train -j 1 -o", path, examples)
    assert [path.read_text() for path in Path().iterdir()] == ["a thesis"]


def test_a_model_holds_none_of_the_users_folders(model, examples):
    assert str(examples.parent).encode() not in model.read_bytes()
    assert examples.name.encode() not in model.read_bytes()
    assert "doorbell/0.sigmf-meta" in sf.Model.load(model).example_groups
