import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gnuradio import sparsefusion as sf
from gnuradio.sparsefusion.command.main import main

KINDS = np.arange(30) % 3
NAMES = np.array(["idle", "rub", "knock"])[KINDS]


def views(seed):
    rng = np.random.default_rng(seed)
    sound = pd.DataFrame(np.eye(3)[KINDS] + rng.normal(0, 0.1, (30, 3)), columns=["low", "mid", "high"])
    shake = pd.DataFrame(np.c_[KINDS, -KINDS] + rng.normal(0, 0.1, (30, 2)), columns=["x", "y"])
    return sound, shake


def labels(output):
    return [json.loads(line)["label"] for line in output.splitlines()]


def test_columns_and_views_are_matched_by_name(run):
    sound, shake = views(0)
    sound.assign(Label=NAMES, Date=45_000 + KINDS).to_csv("sound.csv")
    shake.to_csv("shake.csv", index=False, sep=";", decimal=",")
    run("train sound.csv shake.csv -o m")
    assert sf.Model.load("m").view_sizes == [3, 2]
    assert "Accuracy 100.0%" in run("evaluate sound.csv shake.csv")

    sound, shake = views(1)
    shake.loc[4] = np.nan  # a dead sensor
    sound[["high", "low", "mid"]].to_csv("sound.csv", index=False)
    shake.to_csv("shake.csv", index=False, na_rep="nan")
    assert labels(run("classify m shake.csv sound.csv --json")) == list(NAMES)


@pytest.mark.parametrize("header", [True, False])
def test_the_last_column_of_every_table_may_be_the_label(run, header):
    for name, view in zip("ab", (views(0)[0], views(1)[0]), strict=True):
        table = pd.DataFrame(view.to_numpy()).join(pd.Series(KINDS, name="y"))
        table.to_csv(f"{name}.csv", index=False, header=header and [*range(view.shape[1]), 0])
    run("train . -o m.model")
    assert (sf.Model.load("m.model").view_sizes, len(sf.Model.load("m.model"))) == ([3, 3], 30)
    assert labels(run("classify m.model a.csv b.csv --json")) == list(map(str, KINDS))


def test_tables_that_do_not_fit_together_are_refused(run, refused):
    sound, shake = views(0)
    sound.assign(fault=NAMES).to_csv("sound.csv", index=False)
    shake.to_csv("shake.csv", index=False)
    shake[1:].to_csv("short.csv", index=False)
    shake.assign(fault=NAMES[::-1]).to_csv("shuffled.csv", index=False)
    shake.assign(label=["Idle", *NAMES[1:]]).to_csv("typed.csv", index=False)
    assert "'idle' where others have 'Idle'" in refused("train typed.csv -o m")
    assert "name it with --label" in refused("train shake.csv -o m")
    assert "sound.csv has 30, short.csv has 29" in refused("train sound.csv short.csv -o m")
    assert "line 2, column 'fault', has another label" in refused("train sound.csv shuffled.csv -o m")
    run("train sound.csv shake.csv --label fault -o m")
    assert "takes 2 CSV tables" in refused("classify m sound.csv")
    assert "no column 'x'" in refused("classify m sound.csv sound.csv")


def test_labels_that_differ_only_in_normalisation_are_one(run):
    spellings = np.array(["us\u00e9", "use\u0301", "idle"])
    views(0)[0].assign(label=spellings[KINDS]).to_csv("sound.csv", index=False)
    run("train sound.csv -o m")
    assert sf.Model.load("m").labels == ["us\u00e9", "idle"]


def by_people(column):
    """Each person has a signature and one label, and nothing else tells the labels apart."""
    rng, people = np.random.default_rng(0), np.arange(200) // 10
    table = pd.DataFrame(
        rng.normal(size=(20, 6))[people] + rng.normal(0, 0.05, (200, 6)), columns=[*"abcdef"]
    )
    table.assign(**{column: [f"Person {n}" for n in people]}, label=people % 2).to_csv("t.csv", index=False)


def accuracy(output):
    return float(output.split()[1].rstrip("%:"))


def test_a_column_that_is_set_aside_is_named_and_can_be_held_out(run, refused, capsys):
    by_people("wearer")
    assert main(["evaluate", "t.csv"]) == 0
    output, notes = capsys.readouterr()
    assert accuracy(output) > 99 and "set aside wearer" in notes and "--group wearer" in notes
    assert accuracy(output := run("evaluate t.csv --group wearer")) < 80 and "folds by wearer" in output
    assert "no table has a column 'site'" in refused("evaluate t.csv --group site")


def test_subjects_are_held_out_unasked_and_stay_out_of_the_model(run):
    by_people("Subject")
    assert accuracy(run("evaluate t.csv")) < 80
    run("train t.csv -o m")
    assert len(set(sf.Model.load("m").example_groups)) == 20 and b"Person" not in Path("m").read_bytes()


@pytest.mark.parametrize("title", ["Total", ""])
def test_a_totals_row_is_no_event(run, title):
    sound = views(0)[0]
    for path, table in ("learnt.csv", sound.assign(label=NAMES)), ("new.csv", sound.assign(label="?")):
        table.loc[len(table)] = [*sound.sum(), title]
        table.to_csv(path, index=False)
    run("train learnt.csv -o m")
    assert len(sf.Model.load("m")) == 30
    assert labels(run("classify m new.csv --json")) == list(NAMES)
