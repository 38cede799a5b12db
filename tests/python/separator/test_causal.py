"""No look-ahead, and starts from an earlier estimate."""

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr
from gnuradio.sparsefusion.estimators import SourceSeparation
from graph_support import wait_until
from scipy import signal
from separator_graph import WINDOW, SeparatorGraph, mix, purity_db, qpsk, separate


def eeg(rng, channels, seconds):
    """At 128 Hz, with more rhythms than leads. Source 0 is blinks, which pause for half a minute."""
    length = 128 * seconds
    rhythms = [
        signal.lfilter([1], [1, -pole], rng.laplace(size=length))
        for pole in np.linspace(0.2, 0.9, channels + 2)
    ]
    moments = (np.arange(length) % 400 == 200) & (np.arange(length) // 3840 % 2 == 0)
    sources = np.array([np.convolve(moments, 60 * np.hanning(40), "same"), *rhythms])
    return rng.standard_normal((channels, len(sources))) @ sources, sources


@pytest.mark.parametrize("how", ["causal", "frozen"])
def test_each_sample_comes_out_before_the_next_goes_in(how):
    channels, _ = eeg(np.random.default_rng(0), 4, 12)
    run = SeparatorGraph(channels, window=1024, causal=how == "causal")
    run.block.set_frozen(how == "frozen")
    # A stream that stalls without ending: the other input of each multiplexer never speaks.
    for port, source in enumerate(run.sources):
        stall = blocks.stream_mux(gr.sizeof_float, [1500, 1])
        silent = gr.sync_block("silent", [], [np.float32])
        silent.work = lambda _, __: 0
        run.graph.disconnect(source, (run.block, port))
        source.set_repeat(True)
        run.graph.connect(source, stall, (run.block, port))
        run.graph.connect(silent, (stall, 1))
        setattr(run, f"keeps_{port}", silent)
    run.graph.start()
    wait_until(lambda: len(run.sinks[0].data()) == 1500)
    run.halt()


@pytest.mark.parametrize("delay", [0, 2.5])
def test_a_causal_block_passes_the_first_window_and_separates_the_rest(delay):
    rng = np.random.default_rng(0)
    sources = signal.lfilter(signal.firwin(41, 0.6), 1, qpsk(rng, 2, 6 * WINDOW + 77))
    received = mix(rng, sources, 3)
    received[1] = np.fft.ifft(
        np.fft.fft(received[1]) * np.exp(-2j * np.pi * delay * np.fft.fftfreq(received.shape[1]))
    )
    received[2, 3 * WINDOW + 5] = np.nan
    whole, pieces = (separate(received, window=WINDOW, causal=True, chunk=chunk) for chunk in (10**6, 97))
    np.testing.assert_array_equal(whole.outputs, pieces.outputs)
    np.testing.assert_array_equal(whole.outputs[:, :WINDOW], received[:, :WINDOW].astype(np.complex64))
    assert purity_db(whole.outputs[:, WINDOW:-20], sources[:, WINDOW:-20]) > 18
    assert whole.estimates[0]["sample"] == WINDOW


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_blinks_keep_their_port_and_leads_get_no_delays(seed, causal):
    channels, sources = eeg(np.random.default_rng(seed), 8, 210)
    result = separate(channels, window=1280, causal=causal)
    spells = [slice(start + 1280 * (start == 0), start + 3840) for start in range(0, channels.shape[1], 7680)]
    likeness = np.array(
        [[purity_db(row[None, spell], sources[:1, spell]) for row in result.outputs] for spell in spells]
    )
    assert likeness.min(axis=0).max() > 10
    assert not any(estimate["delays"].any() for estimate in result.estimates)


def test_leads_that_see_a_heart_turn_get_no_delays():
    rng = np.random.default_rng(0)
    beats = np.arange(20_000) % 201 == 100
    wave = np.convolve(beats, signal.windows.gaussian(41, 3), "same")
    heart = np.array([wave, 4 * np.gradient(wave), 16 * np.gradient(np.gradient(wave))])
    for leads in 2, 3, 8:
        channels = rng.standard_normal((leads, 3)) @ heart + 0.01 * rng.standard_normal((leads, len(wave)))
        assert not any(estimate["delays"].any() for estimate in separate(channels, window=2500).estimates)


def test_a_frozen_block_applies_a_batch_estimate_from_its_first_sample():
    channels = eeg(np.random.default_rng(0), 4, 30)[0] + 5
    batch = SourceSeparation().fit(channels.T)
    run = SeparatorGraph(channels)
    run.block.start_from(batch.components_, batch.mixing_, batch.mean_)
    run.block.set_frozen(True)
    run.graph.run()
    np.testing.assert_allclose(run.result().outputs, batch.transform(channels.T).T, atol=1e-4)


def test_a_saved_message_puts_the_sources_back_on_their_ports():
    rng = np.random.default_rng(0)
    received = mix(rng, qpsk(rng, 2, 4 * WINDOW), 3)
    first = separate(received, window=WINDOW)
    saved, swap = first.estimates[-1], [1, 0, 2]
    swapped = {
        "unmixing": tuple(np.array(saved["unmixing"])[swap]),
        "mixing": tuple(np.array(saved["mixing"])[:, swap].copy()),
    }
    run = SeparatorGraph(received, window=WINDOW, causal=True)
    run.block.to_basic_block()._post(
        pmt.intern("command"), pmt.cons(pmt.intern("start"), pmt.to_pmt(swapped))
    )
    run.graph.run()
    assert np.std(run.result().outputs - first.outputs[swap]) < 0.03


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([np.eye(4)], "unmixing is 4 by 4"),
        ([np.ones(3)], "unmixing must be an array of numbers with 2 dimensions"),
        ([np.eye(3) * 1j], "complex, but the block is real"),
        ([np.eye(3) * np.nan], "NaN"),
        ([np.eye(3), np.eye(2)], "mixing is 2 by 2"),
        ([np.eye(3), None, np.ones(2)], "mean has 2 entries"),
        ([np.eye(3), None, None, [0, 0, 1e6]], "a delay is 1e"),
    ],
)
def test_a_start_that_does_not_fit_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        SeparatorGraph(np.zeros((3, 10))).block.start_from(*arguments)
