"""Describing an array: shapes, files and mistakes."""

import json
import pickle

import numpy as np
import pytest
from event_graphs import FREQUENCY, RING
from gnuradio.sparsefusion import AntennaArray, Sighting

POSITIONS = [[0.25, 0, 0], [0, -0.125, 0], [-0.5, 0.375, 0]]
FILES = {
    "spaces": "0.25 0\n0   -0.125\n-0.5 0.375\n",
    "comments": "# on the roof\n0.25, 0, 0\n\n0, -.125, 0 # the short one\n-5e-1, +0.375, 0",
    "spreadsheet": '\ufeff"antenna";"Y (cm)";"X (cm)"\r\n1;0;25\r\n2;-12,5;0\r\n3;37,5;-50\r\n;;\r\n',
    "tabs": "x_mm\ty_mm\tz_mm\tnote\n250\t0\t0\tnorth mast\n0\t-125\t0\n-500\t375\t0\t\n",
    "json": json.dumps(POSITIONS),
    "sigmf": json.dumps({"captures": [{"spatial:element_geometry": [{"point": p} for p in POSITIONS]}]}),
}
FAULTS = {
    "": "empty",
    "0.1 0\n0 oops\n": "line 2, y is 'oops'",
    "0.1 0 0\n0 0.1\n": "line 2 has no z",
    "1,0.1,0\n2,0,0.1\n": "antennas' numbers",
    "x (ft),y (ft)\n1,0\n0,1\n": "m, cm or mm",
    "0.1 0\n0.1 0\n": "same position",
    "0 0 0\n0 0 1\n": "above one another",
    "0.1 0\n": "1 antennas",
    '{"positions": [[0, 0], [1, "a"]]}': "list of x, y",
    '{"positions": [[0, 0], [1, 1]], "gains": [[[1, 0]]], "frequency": 1}': "calibration is of 1",
    '{"captures": [{}]}': "neither",
    '{"positions": ': "JSON",
    "0\0.\0": "UTF-8",
}


@pytest.mark.parametrize("form", FILES)
def test_a_file_of_positions_is_read_as_people_save_it(form, tmp_path):
    (tmp_path / "array").write_bytes(FILES[form].encode())
    assert AntennaArray.parse(tmp_path / "array", 3).positions == pytest.approx(np.array(POSITIONS))


@pytest.mark.parametrize("text", FAULTS)
def test_a_faulty_file_is_refused_with_its_name_and_the_cause(text, tmp_path):
    (tmp_path / "roof.txt").write_text(text)
    with pytest.raises(ValueError, match=f"roof.txt: .*{FAULTS[text]}"):
        AntennaArray.load(tmp_path / "roof.txt")


def test_shapes_are_described_in_a_word():
    assert np.array_equal(AntennaArray.parse("circle:25cm", 5).positions, RING.positions)
    assert AntennaArray.parse("line:0.5", 3).positions[:, 1].tolist() == [0.5, 0, -0.5]
    for description, cause in {"circle": "like circle:0.2", "line:wide": "like", "circle:-1": "-1"}.items():
        with pytest.raises(ValueError, match=cause):
            AntennaArray.parse(description, 5)
    with pytest.raises(ValueError, match="is no file, nor like circle"):
        AntennaArray.parse("ring:1", 5)


def test_a_calibration_survives_a_file_and_a_pickle(tmp_path):
    cables = np.exp(1j * np.arange(5) ** 2)
    calibrated = RING.calibrated([Sighting(30, FREQUENCY, cables * RING.response(FREQUENCY, 30))])
    calibrated.save(tmp_path / "roof.json")
    for array in AntennaArray.load(tmp_path / "roof.json"), pickle.loads(pickle.dumps(calibrated)):
        found = array.bearing(cables * RING.response(FREQUENCY, 200), FREQUENCY)
        assert found.azimuth == pytest.approx(200, abs=0.05)
    with pytest.raises(ValueError, match="5 antennas, but the stream has 4"):
        AntennaArray.parse(tmp_path / "roof.json", 4)
