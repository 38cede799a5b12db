"""What the separator can add to its outputs: noise, burst tags and bearings."""

import numpy as np
import pmt
import pytest
from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation.scenes import white
from separator_graph import WINDOW, SeparatorGraph, mix, qpsk, separate, tag


@pytest.fixture
def burst():
    rng = np.random.default_rng(0)
    source = qpsk(rng, 1, 8 * WINDOW)
    source[:, :5000] = source[:, 19_000:] = 0
    return mix(rng, source, 3)


def test_idle_ports_can_carry_noise_near_the_channels_floor(burst):
    zeros, noisy = (separate(burst, window=WINDOW, idle=idle).outputs for idle in ("zeros", "noise"))
    np.testing.assert_array_equal(noisy[zeros != 0], zeros[zeros != 0])
    assert np.std(noisy[zeros == 0]) == pytest.approx(0.03 / np.sqrt(3), rel=0.2)
    assert abs(np.corrcoef(noisy[1], noisy[2])[0, 1]) < 0.03
    np.testing.assert_array_equal(separate(burst, window=WINDOW, idle="noise", chunk=100).outputs, noisy)


@pytest.mark.parametrize("chunk", [100, 10**6])
def test_tags_mark_where_a_source_starts_and_stops(burst, chunk):
    run = SeparatorGraph(burst, window=WINDOW, burst_tags=True)
    run.graph.run(chunk)
    [start, stop], *others = (sink.tags() for sink in run.sinks)
    assert [(str(each.key), pmt.to_python(each.value)) for each in (start, stop)] == [
        ("burst", True),
        ("burst", False),
    ]
    assert 5000 - 64 < start.offset <= 5000
    assert 19_000 <= stop.offset < 19_000 + 64
    assert not any(others)


@pytest.mark.parametrize(
    "settings", [{"frequency": 433e6}, {"tags": [tag(0, "rx_freq", 433e6)]}], ids=["given", "tagged"]
)
def test_the_mixing_message_gives_bearings(settings):
    rng = np.random.default_rng(0)
    array = sparsefusion.AntennaArray.circle(5, 0.25)
    paths = np.array([array.response(433e6, 40), 0.5 * np.array(array.response(433e6, 250))]).T
    received = paths @ qpsk(rng, 2, 16384) + 0.03 * white(rng, 5, 16384)
    [estimate] = separate(received, array="circle:0.25", **settings).estimates
    np.testing.assert_allclose(estimate["azimuth"], [40, 250], atol=1)
    assert (estimate["azimuth_error"] < 1).all()


def test_bearings_without_a_frequency_get_one_log_line(burst, capfd):
    assert "azimuth" not in separate(burst, window=WINDOW, array="circle:0.25").estimates[0]
    assert "".join(capfd.readouterr()).count("without a frequency") == 1
