import time

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr
from gnuradio import sparsefusion as sf
from numpy.testing import assert_array_equal

SIZES = [3, 7]


def events(count, dtype=np.float32, seed=0):
    """Events of the kinds 0, 1, 2, 0, ..., with their views side by side."""
    parts = 2 if dtype == np.complex64 else 1
    centres = np.random.default_rng(9).normal(size=(3, parts * 10))
    noise = 0.05 * np.random.default_rng(seed).normal(size=(count, parts * 10))
    return (centres[np.arange(count) % 3] + noise).astype(np.float32).view(dtype)


def saved_model(path, dtype=np.float32):
    """Knows the first two kinds."""
    model = sf.Model(SIZES, dtype == np.complex64)
    model.options.strangers = True
    model.learn(events(9, dtype)[np.arange(9) % 3 < 2], ["a", "b"] * 3)
    model.save(path)
    return path


def listening(block):
    graph, sink = gr.top_block(), blocks.message_debug()
    graph.msg_connect(block, "events", sink, "store")
    return graph, sink


def stored(sink):
    return [pmt.to_python(sink.get_message(n)) for n in range(sink.num_messages())]


def stream(block, rows):
    graph, sink = listening(block)
    source = blocks.vector_source_c if np.iscomplexobj(rows) else blocks.vector_source_f
    for port, view in enumerate(np.split(rows, SIZES[:1], axis=1)):
        graph.connect(source(view.ravel().tolist(), vlen=view.shape[1]), (block, port))
    graph.run()
    return stored(sink)


def post(block, port, message):
    """Returns once the block has taken the message, so that the next one cannot overtake it."""
    block._post(pmt.intern(port), message)
    deadline = time.monotonic() + 20
    while block.nmsgs(pmt.intern(port)) and time.monotonic() < deadline:
        time.sleep(0.002)


def converse(block, messages):
    graph, sink = listening(block)
    graph.start()
    for port, message in messages:
        post(block, port, message)
    block._post(pmt.intern("system"), pmt.cons(pmt.intern("done"), pmt.from_long(1)))
    graph.wait()
    return stored(sink)


def pdu(features, **entries):
    return pmt.cons(pmt.to_pmt(entries), pmt.to_pmt(features))


@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_streams_get_the_classifier_s_verdicts(tmp_path, dtype):
    path, rows = saved_model(tmp_path / "m", dtype), events(300, dtype, seed=1)
    verdicts = stream(sf.somp_classifier(path), rows)
    expected = sf.Classifier(sf.Model.load(path)).classify(rows)
    assert [verdict["label"] for verdict in verdicts] == ["a", "b", None] * 100
    assert [(verdict["id"], verdict["sample"]) for verdict in verdicts] == [(n, n) for n in range(300)]
    assert_array_equal([verdict["score"] for verdict in verdicts], expected.scores)
    assert_array_equal([verdict["examples"][0] for verdict in verdicts], expected.support[:, 0])


def test_a_dead_sensor_is_left_out_and_no_sensor_is_unknown(tmp_path):
    rows = events(3, seed=1)
    rows[0, 0], rows[1, 1], rows[2] = np.nan, np.inf, np.nan
    verdicts = stream(sf.somp_classifier(saved_model(tmp_path / "m"), strangers=False), rows)
    assert [verdict["label"] for verdict in verdicts] == ["a", "b", None]


def test_messages_come_in_several_forms_and_bad_ones_are_ignored(tmp_path):
    a, b, _ = events(3, seed=1)
    good = [pdu(a, sensor=4), pmt.to_pmt(b.astype(float)), pmt.make_tuple(pmt.PMT_NIL, pmt.to_pmt(a[3:]))]
    bad = [pmt.PMT_T, pmt.PMT_NIL, pdu(a[:4]), pdu(a * 1j), pmt.to_pmt({"a": 1}), pmt.to_pmt((a,))]
    messages = [(port, message) for message in bad for port in ("views", "enrol")]
    verdicts = converse(
        sf.somp_classifier(saved_model(tmp_path / "m")), messages + [("views", m) for m in good]
    )
    assert [verdict["label"] for verdict in verdicts] == ["a", "b", "a"]
    assert verdicts[0]["sensor"] == 4


def test_no_message_is_lost_when_its_publisher_ends(tmp_path):
    block = sf.somp_classifier(saved_model(tmp_path / "m"))
    graph, sink = listening(block)
    block._post(pmt.intern("system"), pmt.cons(pmt.intern("done"), pmt.from_long(1)))
    for row in events(50):
        block._post(pmt.intern("views"), pdu(row))
    graph.run()
    assert sink.num_messages() == 50


def test_it_starts_empty_learns_and_saves(tmp_path):
    rows = events(6)
    verdicts = converse(
        sf.somp_classifier("", SIZES),
        [
            ("views", pdu(rows[0])),
            ("views", pdu(rows[1])),
            ("enrol", pmt.to_pmt({"label": "second"})),
            ("enrol", pmt.to_pmt({"label": "first", "id": 0})),
            ("enrol", pmt.to_pmt({"label": "too early", "id": 7})),
            ("enrol", pmt.to_pmt({"label": ""})),
            ("enrol", pdu(rows[2], label="third")),
            ("enrol", pmt.to_pmt({"save": str(tmp_path / "m")})),
            *(("views", pdu(row)) for row in rows[3:]),
        ],
    )
    assert [verdict["label"] for verdict in verdicts] == [None, None, "first", "second", "third"]
    assert sf.Model.load(tmp_path / "m").labels == ["second", "first", "third"]


def test_settings_that_disagree_with_the_model_are_refused(tmp_path):
    path = saved_model(tmp_path / "m")
    with pytest.raises(ValueError, match=r"view_sizes is \[7, 3\], but the model .* has \[3, 7\]"):
        sf.somp_classifier(path, [7, 3])
    with pytest.raises(ValueError, match="has real views"):
        sf.somp_classifier(path, is_complex=True)
    with pytest.raises(ValueError, match="view_sizes lists 0 views"):
        sf.somp_classifier()
    graph = gr.top_block()
    graph.connect(blocks.null_source(3 * gr.sizeof_float), sf.somp_classifier(path))
    with pytest.raises(ValueError, match="one for each of its 2 views"):
        graph.start()


def test_a_large_model_learns_while_the_stream_goes_on():
    model = sf.Model(SIZES)
    model.options.strangers = True
    model.learn(events(300)[np.arange(300) % 3 < 2], ["a", "b"] * 100)
    block, stranger = sf.somp_classifier(sf.Classifier(model)), events(3)[2]
    graph, sink = listening(block)
    for port, view in enumerate(np.split(stranger, SIZES[:1])):
        source = blocks.vector_source_f(view.tolist(), repeat=True, vlen=len(view))
        graph.connect(source, blocks.throttle(view.nbytes, 2000), (block, port))
    graph.start()
    deadline = time.monotonic() + 30
    for awaited in None, "c":
        while time.monotonic() < deadline and [verdict["label"] for verdict in stored(sink)[-1:]] != [
            awaited
        ]:
            time.sleep(0.01)
        if awaited is None:
            post(block, "enrol", pmt.to_pmt({"label": "c"}))
    graph.stop()
    graph.wait()
    verdicts = stored(sink)
    assert (verdicts[0]["label"], verdicts[-1]["label"]) == (None, "c")
    assert [verdict["sample"] for verdict in verdicts] == list(range(len(verdicts)))
    assert len(block.taught()) == 201


def test_mistakes_are_corrected_and_undone(tmp_path):
    rows, block = events(3), sf.somp_classifier("", SIZES)
    steps = [
        ({"label": "dorbell", "id": 0}, "dorbell"),
        ({"label": "doorbell", "id": 0}, "doorbell"),
        ({"rename": "doorbell", "to": "bell"}, "bell"),
        ({"rename": "absent", "to": "gate"}, "bell"),
        ({"remove": "bell"}, None),
        ({"undo": True}, "bell"),
        ({"remove": 0}, None),
        ({"merge": str(saved_model(tmp_path / "m"))}, "a"),
        ({"undo": True}, None),
    ]
    messages = [("views", pdu(rows[0]))]
    for message, _ in steps:
        messages += [("enrol", pmt.to_pmt(message)), ("views", pdu(rows[0]))]
    assert [verdict["label"] for verdict in converse(block, messages)[1:]] == [label for _, label in steps]


def test_a_save_destroys_neither_a_recording_nor_a_richer_model(tmp_path):
    (tmp_path / "take.cu8").write_bytes(b"samples")
    richer = saved_model(tmp_path / "x.model").read_bytes()
    saves = [("enrol", pmt.to_pmt({"save": str(tmp_path / name)})) for name in ("take.cu8", "x.model")]
    converse(sf.somp_classifier("", SIZES), saves)
    assert (tmp_path / "take.cu8").read_bytes() == b"samples"
    assert (tmp_path / "x.1.model").read_bytes() == richer and len(sf.Model.load(tmp_path / "x.model")) == 0
