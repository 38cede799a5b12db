from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command_samples import read

VALUES = np.random.default_rng(0).normal(0, 40, (12, 3)).round(2)
ROWS = [[f"{value:.2f}" for value in row] for row in VALUES]
NAMES = ["Fp1", "Fp2", "Cz"]


def text(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def saved(content):
    Path("x.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return "x.csv"


def beside(name, cells):
    return text([[name, *NAMES], *([str(cell), *row] for cell, row in zip(cells, ROWS, strict=True))])


SAME = {
    "bare": text(ROWS),
    "header": text([NAMES, *ROWS]),
    "comment header": "# " + text([NAMES, *ROWS]),
    "numbered header": text([["0", "1", "2"], *ROWS]),
    "units below the header": text([NAMES, ["uV"] * 3, *ROWS]),
    "title": "Exported 2024,,\nRate,250,\n\n" + text([NAMES, *ROWS]),
    "title alone": "Ward 7, bed 2\n" + text(ROWS),
    "windows": "\ufeff" + text([NAMES, *ROWS]).replace("\n", "\r\n"),
    "german": text([NAMES, *ROWS], ";").replace(".", ","),
    "tabs": text(ROWS, "\t"),
    "aligned": text([[cell.rjust(9) for cell in row] for row in ROWS], " "),
    "quoted": text([[f'"{cell}"' for cell in row] for row in [NAMES, *ROWS]]),
    "empty rows": text([NAMES, [], *ROWS[:5], [""] * 3, *ROWS[5:], []]),
    "trailing separator": text([[*row, ""] for row in ROWS]),
    "index": beside("", range(12)),
    "wrapping index": beside("Sample Index", [n % 4 for n in range(12)]),
    "unnamed counter that wraps": beside("n", (np.arange(12) + 250) % 256).split("\n", 1)[1],
    "counter that wraps and skips": beside("packet", [240, 242, 244, 248, 250, 254, 0, 2, 4, 6, 10, 12]),
    "totals": beside("time", np.arange(12) / 4) + "Total,1,2,3\n",
    "totals and means": beside("note", ["blink", *[""] * 11]) + "\nSum:,1,2,3\nMean,1,2,3\n",
    "unnamed totals": text([NAMES, *ROWS, [f"{total:.2f}" for total in VALUES.sum(axis=0)]]),
    "unnamed time": beside("t", np.arange(12) * 0.004).split("\n", 1)[1],
    "dates": beside("when", [f"2024-05-01 12:00:{n:02}" for n in range(12)]),
    "markers": beside("note", ["blink", *[""] * 11]),
}


@pytest.mark.parametrize("form", SAME)
def test_a_table_as_people_save_it_gives_the_same_channels(form):
    np.testing.assert_allclose(read(saved(SAME[form])).load(), VALUES)


@pytest.mark.parametrize(
    ("name", "step", "rate"),
    [("time", 0.004, 250), ("Time (ms)", 4, 250), ("time_s", 2, 0.5), ("time", 4, None), ("index", 1, None)],
)
def test_the_rate_comes_from_times_whose_unit_is_clear(name, step, rate):
    recording = read(saved(beside(name, np.arange(12) * step)))
    assert (recording.rate, recording.channels) == (rate, tuple(NAMES))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text([NAMES, *ROWS, ["1", "oops", "2"]]), "line 14, column 'Fp2', holds 'oops'"),
        (text([["1.5", "oops", "2.5"], *ROWS]), "line 1, column 'B', holds 'oops'"),
        (text([NAMES, *ROWS, ["1", "2"]]), "line 14, column 'Cz', has no finite value"),
        (text([NAMES, *ROWS, ["nan"] * 3, *ROWS]), "line 14, column 'Fp1', has no finite value"),
        (text([["nan"] * 3, *ROWS]), "line 1, column 'A', has no finite value"),
        (text([*ROWS, ["1", "2", "3", "4"], *ROWS]), "line 13 has more than the 3 values"),
        (text([*ROWS, ["1"] * 6, *ROWS]), "line 13"),
        ("1,234;17\n2,500;950\n" * 5, "decimal comma or a thousands mark"),
        (text([NAMES]), "no column of numbers"),
        (text(ROWS).encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_or_ambiguous_table_is_refused_with_the_place(content, cause):
    with pytest.raises(ValueError, match=cause):
        read(saved(content))


@pytest.mark.parametrize("content", ["0,1,0\n0.5,0.9,0.1\n0.2,0.8,0.3\n", "0,1,2\n7,3,5\n2,9,4\n"])
def test_values_that_happen_to_count_are_no_header(content):
    assert read(saved(content)).length == 3


def test_a_result_keeps_the_dialect_and_the_other_columns():
    content = beside("time", np.arange(12) / 4).replace(",", ";").replace(".", ",").replace("Cz", "=1+1")
    recording = read(saved(content))
    recording.write(recording, Path("y.csv"))
    assert Path("y.csv").read_text().splitlines()[0] == "time;Fp1;Fp2;'=1+1"
    assert read("y.csv").rate == 4
    np.testing.assert_allclose(read("y.csv").load(), VALUES)


@pytest.mark.parametrize(
    ("separator", "decimal"), [(",", "."), (";", ","), (",", ","), ("|", "."), ("\t", ".")]
)
def test_a_result_keeps_awkward_text_gaps_and_long_numbers(separator, decimal):
    notes = ['a, "b"; c|d', "two\nlines", "nan.5%s", None] * 3
    times = [*(1.7e9 + np.arange(11) / 64), None]
    table = pd.DataFrame(VALUES + 1e6, columns=["a,b;c|d", "e", "f"]).assign(note=notes, time=times)
    table.to_csv("x.csv", index=False, sep=separator, decimal=decimal)
    recording = read("x.csv")
    recording.write(recording, Path("y.csv"))
    written = pd.read_csv("y.csv", sep=separator, decimal=decimal)
    pd.testing.assert_frame_equal(written, table.fillna(np.nan), rtol=1e-15)


def test_a_label_that_sounds_like_a_summary_is_a_row():
    assert read(saved(beside("grade", ["good", "average"] * 6))).length == 12
    assert "line 14 sums up" in read(saved(SAME["totals"])).remarks[0]


def test_whole_numbers_that_rise_and_fall_are_a_channel():
    wave = np.round(3 * np.sin(np.arange(12) / 1.5)).astype(int)
    assert read(saved(beside("wave", wave))).channels == ("wave", *NAMES)


def test_the_rate_survives_a_missing_time_and_a_lost_packet():
    times = ["", *(np.delete(np.arange(1, 13), 6) * 0.004)]
    assert read(saved(beside("time", times))).rate == 250
