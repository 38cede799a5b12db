import numpy as np
import pytest
from gnuradio import blocks, gr, sparsefusion
from scipy import signal


def measure(samples, rate=1000.0, chunk=10**6, **options):
    is_complex = np.iscomplexobj(samples)
    graph, probe = gr.top_block(), sparsefusion.spectrum_probe(rate, is_complex=is_complex, **options)
    probe.set_max_noutput_items(chunk)
    graph.connect((blocks.vector_source_c if is_complex else blocks.vector_source_f)(samples), probe)
    graph.run()
    return probe.read()[0]


@pytest.mark.parametrize("chunk", [7, 10**6])
@pytest.mark.parametrize("echo", [0.9, 0.9j])
def test_the_spectrum_is_welchs(echo, chunk):
    noise = np.random.default_rng(0).standard_normal(64 * 50)
    samples = signal.lfilter([1, echo], 1, noise)
    window = np.sin(np.pi * (np.arange(64) + 0.5) / 64) ** 2
    frequencies, density = signal.welch(
        samples, 1000, window, noverlap=0, detrend=False, return_onesided=not np.iscomplexobj(samples)
    )
    order = frequencies.argsort()
    reading = measure(samples, chunk=chunk, fft_size=64)
    assert reading.frequencies == pytest.approx(frequencies[order])
    assert reading.spectrum == pytest.approx(10 * np.log10(density[order] * 1000 / 64), abs=0.1)
    assert reading.level == pytest.approx(10 * np.log10(np.mean(np.abs(samples) ** 2)), abs=0.3)


def test_a_short_burst_in_a_fast_stream_is_seen():
    samples = np.zeros(240_000, complex)
    samples[100_000:107_200] = 1  # 3 ms
    assert measure(samples, rate=2.4e6).level == pytest.approx(-15, abs=2)


def test_zeros_are_idle_and_bad_samples_are_left_out():
    assert measure(np.zeros(2048)).is_idle
    samples = np.ones(2048, complex)
    samples[[5, 600]] = np.nan, np.inf
    assert measure(samples).level == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(
    "wrong",
    [{"sample_rate": 0}, {"sample_rate": np.nan}, {"inputs": 65}, {"fft_size": 500}, {"fft_size": -1}],
)
def test_a_bad_argument_is_named(wrong):
    with pytest.raises(ValueError, match=f"{next(iter(wrong))} is"):
        sparsefusion.spectrum_probe(**{"sample_rate": 1e6, **wrong})


@pytest.mark.parametrize("chunk", [7, 10**6])
def test_each_row_of_the_waterfall_covers_its_own_time(chunk):
    graph, probe = gr.top_block(), sparsefusion.spectrum_probe(1024, fft_size=64, row_seconds=0.25)
    probe.set_max_noutput_items(chunk)
    graph.connect(blocks.vector_source_c(np.repeat([1, 10, 0.1, 5], 256)[:-1]), probe)
    graph.run()
    peaks = probe.take_rows().max(axis=1)
    assert peaks - peaks[0] == pytest.approx([0, 20, -20], abs=0.01)
    assert probe.seconds() == pytest.approx(1023 / 1024)
    assert len(probe.take_rows()) == 0
