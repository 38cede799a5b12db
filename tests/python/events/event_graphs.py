"""Running the event blocks, and making what they listen to."""

import numpy as np
import pmt
from gnuradio import blocks, gr, sparsefusion
from gnuradio.sparsefusion.simulation import transmitters
from graph_support import messages

RATE = 250e3
FREQUENCY = 433.92e6
RING = sparsefusion.AntennaArray.circle(5, 0.25)


def tag(offset, key, value):
    if key == "rx_time":
        value = pmt.make_tuple(pmt.from_uint64(int(value)), pmt.from_double(value % 1))
    value = value if isinstance(value, pmt.pmt_base) else pmt.to_pmt(value)
    return gr.tag_utils.python_to_tag((offset, pmt.intern(key), value, pmt.PMT_F))


def connected(block, *streams, tags=(), repeat=False):
    graph, store = gr.top_block(), blocks.message_debug()
    for port, samples in enumerate(streams):
        graph.connect(blocks.vector_source_c(samples.astype(np.complex64), repeat, 1, tags), (block, port))
    graph.msg_connect(block, "events", store, "store")
    return graph, store


def verdicts(*streams, model="", rate=RATE, tags=(), chunk=10_000_000, **settings):
    block = sparsefusion.signal_classifier(model, rate, len(streams), **settings)
    graph, store = connected(block, *streams, tags=tags)
    graph.run(chunk)
    return [pmt.to_python(message) for message in messages(store)]


def pdus(samples, rate=RATE):
    graph, store = connected(sparsefusion.event_detector(rate), samples)
    graph.run()
    return messages(store)


def device(rng, name, snr_db=20, rate=RATE, **where):
    return transmitters.heard(rng, transmitters.DEVICES[name](rng, rate), rate, snr_db, **where)


def at_ring(rng, seconds, *placed):
    """What RING hears, a row per sample: noise, and each (device, start in seconds, offset, azimuth)."""
    received = transmitters.noise(rng, round(seconds * RATE) * len(RING), -30).reshape(-1, len(RING))
    for name, start, offset, azimuth in placed:
        wave = 0.3 * transmitters.tuned(rng, transmitters.DEVICES[name](rng, RATE), RATE, offset)
        received[round(start * RATE) :][: len(wave)] += np.outer(wave, RING.response(FREQUENCY, azimuth))
    return received


def learn(recordings, rate=RATE):
    """A classifier over (label, samples) pairs."""
    model = sparsefusion.signal_model(rate)
    for group, (label, samples) in enumerate(recordings):
        model.learn(sparsefusion.signal_examples(samples, rate), label, str(group))
    return sparsefusion.Classifier(model)


def name(classifier, samples, rate=RATE):
    return classifier.classify(sparsefusion.signal_examples(samples, rate)[0]).labels[0]


def band(rng, rate, seconds, *placed, noise_db=-20):
    """Noise, with each (wave, start in seconds, offset in Hz) added."""
    samples = transmitters.noise(rng, round(seconds * rate), noise_db)
    for wave, start, offset in placed:
        first = round(start * rate)
        samples[first : first + len(wave)] += transmitters.tuned(rng, wave, rate, offset)
    return samples
