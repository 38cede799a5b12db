import subprocess
import sys

import numpy as np
import pytest
from gnuradio import sparsefusion as sf
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import orthogonal_mp

DTYPES = [np.float32, np.float64, np.complex64, np.complex128]
PATHS = [{}, {"gram_bytes": 0}, {"rule": "cross"}]
on_every_path = pytest.mark.parametrize("path", PATHS, ids=["gram", "residuals", "cross"])
in_every_type = pytest.mark.parametrize("dtype", DTYPES)


def gaussian(seed, shape, dtype=np.float64):
    real, imaginary = np.random.default_rng(seed).normal(size=(2, *shape))
    return (real + 1j * imaginary if np.issubdtype(dtype, np.complexfloating) else real).astype(dtype)


def chosen(code):
    return (code.support >= 0).sum(axis=1)


def residual_of(code, atoms, events):
    rebuilt = np.einsum("ekq,qekm->qem", code.coefficients.astype(complex), atoms[:, code.support])
    return np.linalg.norm(events - rebuilt, axis=(0, 2))


def test_one_view_is_orthogonal_matching_pursuit():
    atoms, events = gaussian(1, (90, 30)), gaussian(2, (20, 30))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    code = sf.MultitaskSomp([atoms], sparsity=8).encode([events])
    dense = np.zeros((20, 90))
    np.put_along_axis(dense, code.support, code.coefficients[..., 0], axis=1)
    assert_allclose(dense, orthogonal_mp(atoms.T, events.T, n_nonzero_coefs=8).T, atol=1e-10)


@on_every_path
@in_every_type
def test_a_planted_code_is_found_and_the_pursuit_stops_there(path, dtype):
    atoms, factors = gaussian(1, (3, 100, 128), dtype), 3 + gaussian(2, (3, 1, 4), dtype) / 2
    code = sf.MultitaskSomp(atoms, **path).encode(factors @ atoms[:, [5, 17, 64, 99]])
    assert sorted(code.support[0]) == [-1] * 6 + [5, 17, 64, 99]
    assert code.coefficients.dtype == dtype
    assert_allclose(code.coefficients[0, code.support[0, :4].argsort()], factors[:, 0].T, rtol=1e-4)
    assert code.residual[0] < 1e3 * np.finfo(dtype).eps


@on_every_path
@pytest.mark.parametrize("noise", [1, 1e-2, 1e-4])
def test_the_tolerance_stops_at_the_first_residual_within_it(path, noise):
    atoms = gaussian(1, (2, 60, 40), np.float32)
    events = atoms[:, :9] + 2 * atoms[:, 20:29] + noise * gaussian(2, (2, 9, 40), np.float32)
    tolerance = 8 * noise
    code = sf.MultitaskSomp(atoms, 20, tolerance, weights=[1, 5], **path).encode(events)
    assert_allclose(code.residual, residual_of(code, atoms, events), rtol=2e-3)
    assert (code.residual <= tolerance).all()
    for event, count in enumerate(chosen(code)):
        shorter = sf.MultitaskSomp(atoms, count - 1, weights=[1, 5], **path).encode(events[:, event])
        assert shorter.residual[0] > tolerance


@on_every_path
@in_every_type
@pytest.mark.parametrize("gain", [1e-25, 1, 1e25])
def test_the_scale_of_atoms_and_events_does_not_change_the_support(path, dtype, gain):
    atoms, events = gaussian(1, (2, 50, 16), dtype), gaussian(2, (2, 5, 16), dtype)
    scales = 10 ** np.random.default_rng(3).uniform(-3, 3, (2, 50, 1))
    plain = sf.MultitaskSomp(atoms, 5, **path).encode(events)
    scaled = sf.MultitaskSomp((gain * scales * atoms).astype(dtype), 5, **path).encode(gain * events)
    assert_array_equal(scaled.support, plain.support)
    assert_allclose(scaled.coefficients * scales[..., 0].T[plain.support], plain.coefficients, atol=1e-4)
    assert_allclose(scaled.residual, gain * plain.residual, rtol=1e-4)


@on_every_path
@in_every_type
def test_copies_and_zeros_are_never_chosen(path, dtype):
    distinct = gaussian(1, (2, 3, 12), dtype)
    atoms = np.concatenate([0 * distinct, distinct, distinct], axis=1)
    events = gaussian(2, (2, 4, 12), dtype)
    events[:, 3] = 0
    code = sf.MultitaskSomp(atoms, 9, **path).encode(events)
    assert_array_equal(np.sort(code.support[:3]), [[-1] * 6 + [3, 4, 5]] * 3)
    assert (code.support[3] == -1).all() and code.residual[3] == 0
    assert not code.coefficients[code.support < 0].any()


@on_every_path
@in_every_type
def test_the_pursuit_stops_when_atoms_or_dimensions_run_out(path, dtype):
    events = gaussian(2, (2, 6, 8), dtype)
    for count, expected in (5, 5), (40, 8):
        code = sf.MultitaskSomp(gaussian(1, (2, count, 8), dtype), 50, **path).encode(events)
        assert code.support.shape == (6, 50)
        assert (chosen(code) == expected).all()
    assert code.residual.max() < 0.01


def test_a_small_view_is_fitted_exactly_while_a_large_one_goes_on():
    atoms, events = [gaussian(1, (40, 3)), gaussian(2, (40, 20))], [gaussian(3, (3,)), gaussian(4, (20,))]
    code = sf.MultitaskSomp(atoms, 10).encode(events)
    assert chosen(code) == 10
    assert_allclose(code.coefficients[0, :, 0] @ atoms[0][code.support[0]], events[0], atol=1e-10)


def test_lists_integers_strided_arrays_and_empty_batches_are_taken():
    somp = sf.MultitaskSomp([[[1, 0], [0, 2]]], 2)
    assert_allclose(somp.encode([np.array([[3, 9, 8]])[:, ::2]]).coefficients, [[[4], [3]]])
    assert somp.encode([np.empty((0, 2))]).coefficients.shape == (0, 2, 1)


@pytest.mark.parametrize(
    ("dictionaries", "options", "words"),
    [
        (
            [np.ones((4, 2)), np.ones((5, 2))],
            {},
            r"dictionaries\[1\] has 5 atoms, but dictionaries\[0\] has 4",
        ),
        ([np.ones((4, 2)), np.ones((4, 3))], {"rule": "cross"}, "views of one size"),
        (np.ones((4, 2)), {}, "one .atoms, size. array per view"),
        ([], {}, "dictionaries has 0 entries"),
        ([np.ones((0, 2))], {}, "is empty"),
        ([[[1, np.nan]]], {}, "atom 0 of dictionaries.0. holds NaN"),
        ([[["a"]]], {}, "not an array of numbers"),
        ([np.eye(2)], {"sparsity": 0}, "sparsity is 0"),
        ([np.eye(2)], {"sparsity": 10**9}, "sparsity is 1000000000"),
        ([np.eye(2)], {"tolerance": -1}, "tolerance is -1"),
        ([np.eye(2)], {"p": 0.5}, "p is 0.5"),
        ([np.eye(2)], {"p": np.nan}, "p is nan"),
        ([np.eye(2)], {"weights": [1, 1]}, "weights has 2 entries"),
        ([np.eye(2)], {"weights": [-1]}, "weights holds -1"),
        ([np.eye(2)], {"weights": [0]}, "weights are all 0"),
        ([np.eye(2)], {"rule": "best"}, "rule is 'best'"),
    ],
)
def test_bad_settings_are_refused(dictionaries, options, words):
    with pytest.raises(ValueError, match=words):
        sf.MultitaskSomp(dictionaries, **options)


@pytest.mark.parametrize(
    ("views", "words"),
    [
        ([np.ones(2)], "views has 1 entries"),
        ([np.ones(2), np.ones(3)], r"views\[1\] has size 3"),
        ([np.ones((1, 2)), np.ones((3, 2))], r"views\[1\] has 3 events"),
        ([np.ones(2), [1, np.inf]], r"event 0 of views\[1\] holds NaN or infinity"),
        ([np.ones(2), [1j, 0]], "is complex, but the dictionaries are real"),
        ([np.ones(2), np.ones((1, 1, 2))], "has 3 dimensions"),
    ],
)
def test_bad_views_are_refused(views, words):
    with pytest.raises(ValueError, match=words):
        sf.MultitaskSomp([np.eye(2), np.eye(2)]).encode(views)


def test_a_hundred_thousand_atoms_stay_under_a_gibibyte():
    program = """
import re, numpy as np
from gnuradio import sparsefusion as sf
atoms = np.random.default_rng(0).random((4, 100_000, 128), np.float32)
atoms -= 0.5
code = sf.MultitaskSomp(atoms).encode(atoms[:, -48:] + 2 * atoms[:, :48])
assert (code.support[:, 1] == np.arange(99_952, 100_000)).all()
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) < 2**20
