import numpy as np
import pytest
from gnuradio.sparsefusion.simulation import fading
from gnuradio.sparsefusion.simulation.scenes import white
from separator_graph import mix, qpsk, separate

LENGTH = 50_000


def cancel(received, sources=0, **settings):
    return separate(received, sources, block="canceller", **settings).outputs


def power_inversion(received):
    """Channel 0 at the least power, with weights from each window."""
    windows = np.split(received, range(16384, received.shape[1], 16384), axis=1)
    return np.hstack(
        [np.linalg.inv(x @ x.conj().T)[0] / np.linalg.inv(x @ x.conj().T)[0, 0] @ x for x in windows]
    )


def sinr_db(output, source):
    share = np.abs(np.vdot(source, output)) ** 2 / np.vdot(source, source).real / np.vdot(output, output).real
    return 10 * np.log10(share / (1 - share))


@pytest.mark.parametrize(
    ("jammers", "sources", "doppler"), [(1, 0, 0), (1, 1, 0), (2, 0, 0), (2, 2, 0), (1, 0, 2e-6)]
)
def test_a_signal_below_the_noise_comes_out_as_clean_as_by_power_inversion(jammers, sources, doppler):
    rng = np.random.default_rng(jammers)
    waves = [*qpsk(rng, 1, LENGTH), *white(rng, jammers, LENGTH)]
    paths = [0.3 * fading.rice(rng, 4, 100, 0, LENGTH)]
    paths += [30 * fading.rice(rng, 4, 3, doppler, LENGTH) for _ in range(jammers)]
    received = fading.receive(rng, waves, paths, 0).received
    ours, peer = (sinr_db(row, waves[0]) for row in (cancel(received, sources)[0], power_inversion(received)))
    assert ours > peer - 0.1


@pytest.mark.parametrize("sources", [0, 1])
def test_channels_with_nothing_to_remove_come_out_as_they_are(sources):
    noise = white(np.random.default_rng(0), 3, LENGTH) + 0.2
    np.testing.assert_allclose(cancel(noise, sources), noise, atol=1e-6)


@pytest.mark.parametrize("is_complex", [False, True])
def test_a_chosen_port_is_subtracted_and_all_else_is_kept(is_complex):
    rng = np.random.default_rng(0)
    sources = qpsk(rng, 2, LENGTH) * (1 + 1j)
    received = mix(rng, sources, 4) if is_complex else mix(rng, sources.real, 4).real
    separated = separate(received)
    removed = received - cancel(received, ports=[1])
    first = slice(16384)
    column = np.array(separated.estimates[0]["mixing"])[:, 1]
    np.testing.assert_allclose(removed[:, first], np.outer(column, separated.outputs[1, first]), atol=1e-4)


def test_a_port_that_the_separator_lacks_is_named():
    with pytest.raises(ValueError, match="ports holds 2, but each must be from 0 to 1"):
        cancel(np.zeros((4, 10)), 2, ports=[2])
