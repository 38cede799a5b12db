from pathlib import Path

import pytest
from gnuradio import sparsefusion as sf


def saved(path, labels, first=0):
    model = sf.Model([1])
    model.learn([[first + n] for n in range(len(labels))], labels, [f"take {n}" for n in range(len(labels))])
    model.save(path)


def labels(path="x.model"):
    return sf.Model.load(path).example_labels


def test_edits_are_listed_and_undone_one_by_one(run, refused):
    saved("x.model", ["dorbell", "doorbell", "gate", "cafe\u0301"])
    saved("other.model", ["car"], first=9)
    original = Path("x.model").read_bytes()
    assert run("model list x.model").splitlines()[3].split() == ["2", "gate", "take", "2"]
    states = []
    for line in (
        "rename x.model dorbell doorbell",
        "remove x.model caf\u00e9 --examples 1",
        "merge x.model other.model",
    ):
        states.append(labels())
        run(f"model {line}")
    assert labels() == ["doorbell", "gate", "car"]
    for state in reversed(states):
        run("model undo x.model")
        assert labels() == state
    assert Path("x.model").read_bytes() == original
    assert labels("x.undone.1.model") == ["doorbell", "gate", "car"]
    assert "nothing to undo" in refused("model undo x.model")


def test_a_result_saved_elsewhere_leaves_the_model_alone(run):
    saved("x.model", ["a", "b"])
    run("model merge x.model x.model -o twice.model")
    run("model remove x.model a -o less.model")
    assert (labels(), labels("twice.model"), labels("less.model")) == (["a", "b"], ["a", "b"], ["b"])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rename x.model c d", "no label 'c'; it has a, b"),
        ("rename x.model a", "the old label and the new one"),
        ("remove x.model", "labels, or --examples"),
        ("remove x.model a --examples 2", "no example 2"),
        ("merge x.model wide.model", "wide.model: the models' views differ"),
        ("remove x.model a -o take.cu8", "take.cu8 is in the way"),
    ],
)
def test_a_mistake_changes_nothing(refused, line, cause):
    saved("x.model", ["a", "b"])
    sf.Model([2]).save("wide.model")
    Path("take.cu8").write_text("samples")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in refused(f"model {line}")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
