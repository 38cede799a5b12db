import numpy as np
import pytest
from gnuradio import sparsefusion as sf

IDENTITIES = np.array([np.eye(3)] * 4)


def planted(size, complex_, unitary, definite=True):
    rng = np.random.default_rng(size)
    mixing = rng.standard_normal((size, size))
    if complex_:
        mixing = mixing + 1j * rng.standard_normal((size, size))
    if unitary:
        mixing = np.linalg.qr(mixing)[0]
    diagonals = rng.uniform(0.1 if definite else -2, 2, (10, 1, size))
    return (mixing * diagonals) @ mixing.conj().T, mixing


@pytest.mark.parametrize("complex_", [False, True])
@pytest.mark.parametrize("method", ["auto", "jacobi", "gradient", "pham", "acdc", "ffdiag"])
def test_every_solver_recovers_large_planted_solutions(method, complex_):
    for size, definite in (33, method == "pham"), (64, True), (64, method == "pham"):
        matrices, mixing = planted(size, complex_, method in ("jacobi", "gradient"), definite)
        found = sf.joint_diagonalize(matrices, method)
        assert found.converged
        assert found.diagonalizer.dtype == matrices.dtype
        assert sf.amari_index(found.diagonalizer, mixing) < 1e-5


def test_auto_takes_pham_only_for_positive_definite_matrices():
    assert sf.joint_diagonalize(planted(4, False, False)[0]).method == "pham"
    assert sf.joint_diagonalize(planted(4, False, False, definite=False)[0]).method == "ffdiag"


def test_lists_single_precision_and_any_layout_are_taken():
    matrices, mixing = planted(5, True, True)
    for given in matrices.tolist(), matrices.astype(np.complex64), np.asfortranarray(matrices):
        assert sf.amari_index(sf.joint_diagonalize(given).diagonalizer, mixing) < 1e-5


def test_blocks_are_reported():
    matrices = np.random.default_rng(0).standard_normal((8, 3, 3))
    matrices[:, 0, 1:] = matrices[:, 1:, 0] = 0
    assert sf.joint_block_diagonalize(matrices).block_sizes == [2, 1]
    assert sf.joint_block_diagonalize(matrices, [1, 2]).block_sizes == [1, 2]


def test_amari_index_runs_from_a_permutation_to_an_even_mixture():
    assert sf.amari_index([[0, -3], [0.5, 0]], np.eye(2)) == 0
    assert sf.amari_index([[1, 0.1], [0, 1]], np.eye(2)) == pytest.approx(0.05)
    assert sf.amari_index(np.ones((3, 3)), np.eye(3)) == 1
    with pytest.raises(ValueError, match="2 by 3 and mixing is 2 by 3"):
        sf.amari_index(np.ones((2, 3)), np.ones((2, 3)))


@pytest.mark.parametrize(
    ("matrices", "options", "cause"),
    [
        (np.eye(3), {}, "2 dimensions, but must have 3"),
        (np.ones((2, 3, 4)), {}, "3 by 4.*square"),
        (np.ones((0, 3, 3)), {}, "empty"),
        ("abc", {}, "array of numbers"),
        (IDENTITIES * [[[1]], [[np.nan]], [[1]], [[1]]], {}, "matrix 1 holds NaN"),
        (IDENTITIES * [[[1]], [[1]], [[-1]], [[1]]], {"method": "pham"}, "positive definite.*matrix 2"),
        (np.zeros((1, 2049, 2049)), {}, "limits are size 2048"),
        (IDENTITIES, {"method": "newton"}, "'newton'.*'jacobi'"),
        (IDENTITIES, {"weights": [1, 2]}, "weights has 2 entries"),
        (IDENTITIES, {"weights": [1, 1, -1, 1]}, "weights holds -1"),
        (IDENTITIES, {"weights": [0, 0, 0, 0]}, "all 0"),
        (IDENTITIES, {"start": np.eye(2)}, "start is 2 by 2"),
        (IDENTITIES, {"start": np.ones((3, 3))}, "invertible"),
        (IDENTITIES, {"tolerance": np.nan}, "tolerance is nan"),
        (IDENTITIES, {"max_iterations": -1}, "max_iterations is -1"),
    ],
)
@pytest.mark.parametrize("function", [sf.joint_diagonalize, sf.joint_block_diagonalize])
def test_bad_arguments_are_named(function, matrices, options, cause):
    with pytest.raises(ValueError, match=cause):
        function(matrices, **options)


@pytest.mark.parametrize(("sizes", "cause"), [([1, 1], "add up to 2"), ([3, 0], "holds 0")])
def test_bad_block_sizes_are_named(sizes, cause):
    with pytest.raises(ValueError, match=cause):
        sf.joint_block_diagonalize(IDENTITIES, sizes)


@pytest.mark.parametrize("complex_", [False, True])
def test_singular_matrices_still_give_their_sources(complex_):
    mixing = planted(6, complex_, False)[1][:, :5]
    matrices = (mixing * np.random.default_rng(0).uniform(0.1, 2, (10, 1, 5))) @ mixing.conj().T
    found = sf.joint_diagonalize(matrices)
    gains = np.abs(found.diagonalizer @ mixing)
    assert found.converged
    assert sf.amari_index(found.diagonalizer[gains.argmax(axis=0)], mixing) < 1e-5
