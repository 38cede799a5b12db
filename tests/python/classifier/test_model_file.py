import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from gnuradio import sparsefusion as sf
from numpy.testing import assert_allclose, assert_array_equal

FIXTURE = Path(__file__).parents[2] / "fixtures" / "version-1.model"
WHOLE = FIXTURE.read_bytes()


def with_header(change):
    """The fixture with another header and a checksum that suits it, as the format's page lays out."""
    (size,) = struct.unpack_from("<I", WHOLE, 12)
    header = (
        change
        if isinstance(change, bytes)
        else json.dumps(json.loads(WHOLE[24 : 24 + size]) | change).encode()
    )
    body = WHOLE[:12] + struct.pack("<I", len(header)) + WHOLE[16:24] + header + WHOLE[24 + size : -4]
    return body + struct.pack("<I", zlib.crc32(body))


def test_the_version_1_fixture_opens_whole_and_gives_the_same_verdicts():
    model = sf.Model.load(FIXTURE)
    assert (model.view_sizes, model.is_complex, model.sample_rate) == ([2, 1], False, 250e3)
    assert_array_equal(model.features, [[1, 0, 5], [1.1, 0.1, 5.5], [0, 1, np.nan], [0.1, 0.9, -2]])
    assert model.example_labels == ["door", "door", "Türklingel", "Türklingel"]
    assert model.example_groups == ["a.cu8", "b.cu8", "", ""]
    assert (model.recipe.name, model.recipe.version, model.recipe.settings) == ("example", 3, {"bins": 64})
    assert model.notes == {"view_names": ["shape", "rate"]}
    options, settings = model.options, model.settings
    assert (options.sparsity, options.kernel, options.standardize) == (2, "gaussian", None)
    assert (options.weights, options.widths, options.ridge) == ([3, 1], [], 0.25)
    assert (options.strangers, options.least_threshold, options.most_threshold) == (True, 0.125, 0.875)
    assert (settings.sparsity, settings.kernel, settings.standardize) == (2, "gaussian", True)
    assert (settings.weights, settings.widths, settings.ridge) == ([0.75, 0.25], [4, 2], 0.25)
    assert settings.threshold == 0.5

    verdicts = sf.Classifier(model).classify([[1, 0.2, 4], [0, 1, -1], [9, 9, 40]])
    assert verdicts.labels == ["door", "Türklingel", None]
    assert_allclose(verdicts.scores, [0.9455, 0.962, 0.0], atol=1e-3)


def test_the_mean_kernels_fixture_gives_the_same_verdicts():
    model = sf.Model.load(FIXTURE.with_name("mean-kernel-1.model"))
    verdicts = sf.Classifier(model).classify([[1, 0.1, 5], [0.1, 0.8, -1]])
    assert (model.settings.kernel, verdicts.labels) == ("mean", ["door", "bell"])
    assert_allclose(verdicts.residuals, [[0.0792, 0.9091], [0.9281, 0.0588]], atol=1e-3)


def test_complex_and_empty_models_survive_a_round_trip(tmp_path):
    model = sf.Model([1, 2], is_complex=True)
    for _ in range(2):
        model.save(tmp_path / "m")
        assert_array_equal(sf.Model.load(tmp_path / "m").features, model.features)
        model.learn([1j, 1e-300, np.pi - 2j], '\0\n"<b>')
    assert sf.Model.load(tmp_path / "m").labels == ['\0\n"<b>']


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "it is empty"),
        (b"label,x\n", "not a gr-sparsefusion model"),
        (WHOLE[:10], "cut short"),
        (WHOLE[:-9], "cut short"),
        (WHOLE + b"\n", "goes on after"),
        (WHOLE[:-9] + bytes([WHOLE[-9] ^ 4]) + WHOLE[-8:], "checksum"),
        (WHOLE[:8] + b"\2" + WHOLE[9:], "newer format version 2"),
        (WHOLE[:16] + b"\xff" * 8 + WHOLE[24:], "a size that no model has"),
        (with_header(b"[" * 100_000), "holds more than"),
        (with_header(b"{}"), "lacks a field"),
        (with_header({"view_sizes": [2, 2]}), "differ in number"),
        (with_header({"view_sizes": [2**64 - 1, 4]}), "view_sizes holds"),
        (with_header({"view_sizes": [2.5, 1]}), "not a whole number"),
        (with_header({"groups": []}), "4 labels and 0 groups"),
        (with_header({"sample_rate": -1}), "sample_rate is -1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_reason(tmp_path, content, reason):
    (tmp_path / "bad.model").write_bytes(content)
    with pytest.raises(ValueError, match=f"bad.model: .*{reason}"):
        sf.Model.load(tmp_path / "bad.model")


def test_paths_that_cannot_be_used_raise_the_system_s_error(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"cannot read the model .*absent"):
        sf.Model.load(tmp_path / "absent")
    with pytest.raises(IsADirectoryError):
        sf.Model.load(tmp_path)
    with pytest.raises(FileNotFoundError, match="cannot write the model"):
        sf.Model([1]).save(tmp_path / "absent" / "m")
    with pytest.raises(IsADirectoryError):
        sf.Model([1]).save(tmp_path)


@pytest.mark.parametrize("crash", [True, False], ids=["killed", "disk full"])
def test_a_save_that_ends_midway_leaves_the_old_file_whole(tmp_path, crash):
    (tmp_path / "m").write_bytes(WHOLE)
    program = f"""
import resource, signal
from gnuradio import sparsefusion as sf
model = sf.Model([10_000])
model.learn(range(10_000), "a")
signal.signal(signal.SIGXFSZ, signal.SIG_DFL if {crash} else signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
model.save({str(tmp_path / "m")!r})
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (tmp_path / "m").read_bytes() == WHOLE
    if crash:
        assert ended.returncode < 0
    else:
        assert "cannot write the model" in ended.stderr
        assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_saving_keeps_a_link_and_the_file_s_permissions(tmp_path):
    (tmp_path / "m").touch(0o600)
    (tmp_path / "link").symlink_to("m")
    sf.Model([7]).save(tmp_path / "link")
    assert sf.Model.load(tmp_path / "m").view_sizes == [7]
    assert (tmp_path / "m").stat().st_mode & 0o777 == 0o600


def test_a_batch_with_a_bad_row_teaches_nothing():
    model = sf.Model([2])
    with pytest.raises(ValueError, match="the features hold inf"):
        model.learn([[1, 2], [3, np.inf]], "a")
    assert len(model) == 0


def test_a_refused_batch_keeps_the_settings():
    model = sf.Model([2])
    model.learn([[1, 2], [3, 4]], ["a", "b"])
    model = sf.Classifier(model).model
    with pytest.raises(ValueError, match="the features hold inf"):
        model.learn([[1, 2], [3, np.inf]], "a")
    assert model.settings is not None


def small(labels, groups=""):
    model = sf.Model([1])
    model.learn(np.arange(len(labels))[:, None], list(labels), groups)
    return model


def test_a_save_never_replaces_what_is_no_model(tmp_path):
    (tmp_path / "take.cu8").write_bytes(b"samples")
    with pytest.raises(ValueError, match=r"take\.cu8 is in the way"):
        small("a").save(tmp_path / "take.cu8")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"samples"]


@pytest.mark.parametrize(
    ("earlier", "later", "reason"),
    [
        (small("ab"), small("abc"), None),
        (small("abb", "recorded"), small("ab", "recorded again"), None),
        (small("ab"), small("a"), "has labels that the new one lacks (b)"),
        (small("abb"), small("ab", "recorded"), "has 3 examples that the new one lacks"),
        (small("abbb", "recorded"), small("ab"), "has 4 examples that the new one lacks"),
    ],
)
def test_a_richer_model_is_kept(tmp_path, earlier, later, reason):
    assert earlier.save(tmp_path / "x.model") is None
    before = (tmp_path / "x.model").read_bytes()
    assert later.save(tmp_path / "x.model") == (reason and (tmp_path / "x.1.model", reason))
    assert [path.read_bytes() for path in tmp_path.glob("x.*.model")] == ([before] if reason else [])


def test_absolute_paths_are_cut_to_what_tells_them_apart(tmp_path):
    small("abcd", ["/home/eve/a/1.cu8", "/home/eve/b/1.cu8", "/2.cu8", "as/it/was"]).save(tmp_path / "m")
    assert sf.Model.load(tmp_path / "m").example_groups == ["a/1.cu8", "b/1.cu8", "2.cu8", "as/it/was"]


def test_teaching_an_event_again_replaces_its_label():
    model = sf.Model([1, 1])
    for label in "dorbell", "doorbell":
        model.teach([1, np.nan], label)
    assert model.example_labels == ["doorbell"]


def test_every_edit_of_a_live_classifier_can_be_undone():
    live, states = sf.LiveClassifier(small("aab")), []
    for edit in (
        lambda: live.teach([[0], [7]], "c"),
        lambda: live.rename("b", "a"),
        lambda: live.remove_examples([1]),
        lambda: live.merge(small("d")),
        lambda: live.remove_label("c"),
    ):
        states.append("".join(live.settled().model.example_labels))
        edit()
    assert (states, live.settled().labels) == (["aab", "cabc", "caac", "cac", "cacd"], ["a", "d"])
    for state in reversed(states):
        live.undo()
        assert "".join(live.settled().model.example_labels) == state


def test_the_series_fixture_gives_the_same_verdicts():
    """Fails if the features of series change without a new version of their recipe."""
    model, time = sf.Model.load(FIXTURE.with_name("series-1.model")), np.arange(20)
    verdicts = sf.Classifier(model).classify(np.r_[np.sin(0.6 * time), np.cos(1.2 * time)])
    assert (model.labels, model.example_weights) == (["slow", "fast"], [1, 1, 2, 1])
    assert_allclose(verdicts.residuals, [[0.6350, 0.4362]], atol=2e-3)
