"""covariance and joint_diagonalizer: the separator's estimate in two blocks."""

import numpy as np
import pmt
import pytest
from separator_graph import WINDOW, diagonalize, measure, mix, purity_db, qpsk


def test_the_matrices_are_the_plain_covariances_of_each_window_and_the_last_scrap():
    rng = np.random.default_rng(0)
    received = mix(rng, qpsk(rng, 2, 2 * WINDOW + 500), 3) + 0.5
    messages = [pmt.to_python(message) for message in measure(received, method="amuse", window=WINDOW)]
    assert [(m["sample"], m["samples"]) for m in messages] == [
        (0, WINDOW),
        (WINDOW, WINDOW),
        (2 * WINDOW, 500),
    ]
    for message in messages:
        window = received[:, message["sample"] :][:, : message["samples"]]
        centred = window - window.mean(axis=1, keepdims=True)
        lagged = centred[:, 1:] @ centred[:, :-1].conj().T / (centred.shape[1] - 1)
        np.testing.assert_allclose(message["covariance"], np.cov(window, bias=True), atol=1e-4)
        np.testing.assert_allclose(message["matrices"], [lagged], atol=1e-4)
        assert message["sources"] == 2


@pytest.mark.parametrize("solver", ["auto", "jacobi", "gradient", "pham", "acdc", "ffdiag"])
@pytest.mark.parametrize("is_complex", [False, True])
def test_sources_keep_their_row_and_idle_rows_are_zero(solver, is_complex):
    rng = np.random.default_rng(1)
    sources = qpsk(rng, 2, 3 * 16384) * (1 + 1j)
    sources = sources if is_complex else sources.real
    received = mix(rng, sources, 4)
    received = received if is_complex else received.real
    matrices = diagonalize(measure(received), 3, solver=solver)
    outputs = np.hstack(
        [matrix @ part for matrix, part in zip(matrices, np.split(received, 3, axis=1), strict=True)]
    )
    assert purity_db(outputs, sources) > 20
    assert outputs.shape == received.shape
    assert not outputs[2:].any()


def test_carriers_that_stay_coherent_for_a_block_are_separated():
    sources = np.exp(2j * np.pi * np.outer([0.01, 0.0103], np.arange(16384)))
    received = mix(np.random.default_rng(0), sources, 3)
    [matrix] = diagonalize(measure(received), 1)
    assert purity_db(matrix @ received, sources) > 20


def test_malformed_messages_are_ignored():
    square = tuple(np.eye(2))
    ragged = (np.ones(2), np.ones(3))
    messages = [
        "hello",
        {"covariance": square},
        {"covariance": ragged, "matrices": (square,)},
        {"covariance": square, "matrices": (tuple(np.eye(3)),)},
        {"covariance": tuple(np.eye(2) * np.nan), "matrices": (square,)},
        {"covariance": square, "matrices": (tuple(np.diag([1.0, -1.0])),)},
    ]
    [matrix] = diagonalize([pmt.to_pmt(message) for message in messages], 1)
    assert np.count_nonzero(np.abs(matrix) > 1e-6) == 2
