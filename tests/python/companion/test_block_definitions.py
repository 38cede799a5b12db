"""The definitions in grc/, in Companion's own model of a flowgraph, against the blocks themselves."""

import inspect
from functools import partial

import pytest
import yaml
from companion_support import EXAMPLES, ROOT
from gnuradio import gr, sparsefusion
from gnuradio.grc.core.platform import Platform
from gnuradio.sparsefusion.simulation import aircraft, band
from PyQt5.QtWidgets import QVBoxLayout, QWidget

NAMES = sorted(path.name.split(".")[0].removeprefix("sparsefusion_") for path in (ROOT / "grc").glob("*.yml"))

ACCEPTED = [
    *[(name, {}) for name in NAMES],
    ("separator", {"type": "float", "channels": 7, "sources": 3, "frozen": True, "align": False}),
    ("separator", {"channels": 256, "window": 2048}),
    ("covariance", {"type": "float", "channels": 1, "window": 256}),
    ("signal_classifier", {"num_inputs": 64, "pause": 60, "interval": 60}),
    ("somp_classifier", {"type": "complex", "view_sizes": list(range(1, 13))}),
    ("source_panel", {"type": "float", "num_inputs": 3, "fft_size": 32}),
    ("source_panel", {"num_inputs": 0}),
    ("simulated_antennas", {"antennas": 1, "collide": False}),
    ("simulated_antennas", {"antennas": 3, "array": "circle:0.2"}),
]

REFUSED = [
    ("separator", {"channels": 257}),
    ("separator", {"sources": 5}),
    ("separator", {"window": 255}),
    ("separator", {"window": 2**24 + 1}),
    ("separator", {"channels": 65, "method": "jade"}),
    ("covariance", {"channels": 64, "window": 511}),
    ("joint_diagonalizer", {"sources": -1}),
    ("event_detector", {"sample_rate": 0}),
    ("event_detector", {"pause": 2}),
    ("signal_classifier", {"num_inputs": 65}),
    ("signal_classifier", {"interval": 61}),
    ("somp_classifier", {"view_sizes": [4, 0]}),
    ("source_panel", {"fft_size": 500}),
    ("source_panel", {"update_time": 0}),
    ("scanner_panel", {"history": 0.5}),
    ("simulated_antennas", {"antennas": 9}),
    ("simulated_antennas", {"sample_rate": 2.4e6}),
]

pytestmark = pytest.mark.usefixtures("qt")


@pytest.fixture(autouse=True)
def _in_an_empty_folder_with_short_scenes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(band, "crowded_band", partial(band.crowded_band, seconds=0.01))
    monkeypatch.setattr(aircraft, "sky", partial(aircraft.sky, seconds=0.01))


@pytest.fixture(scope="module")
def platform(companion_environment):
    with pytest.MonkeyPatch.context() as patch:
        for variable, value in companion_environment.items():
            patch.setenv(variable, value)
        version = (gr.major_version(), gr.api_version(), gr.minor_version())
        wants_prefix = "install_prefix" in inspect.signature(Platform.Config).parameters  # conda-forge's does
        options = {"install_prefix": gr.prefix()} if wants_prefix else {}
        platform = Platform(version=gr.version(), version_parts=version, prefs=gr.prefs(), **options)
        platform.build_library()
    return platform


def place(platform, name, settings, generate="qt_gui"):
    """The block in a new flowgraph, and Companion's complaints other than of loose ports."""
    graph = platform.make_flow_graph()
    graph.options_block.params["generate_options"].set_value(generate)
    rate, block = graph.new_block("variable"), graph.new_block(f"sparsefusion_{name}")
    for placed, values in (rate, {"id": "samp_rate", "value": 32000}), (block, {"id": "block", **settings}):
        for key, value in values.items():
            placed.params[key].set_value(str(value))
    graph.rewrite()
    graph.validate()
    return block, [error for _, error in block.iter_error_messages() if "not connected" not in error]


def construct(block):
    """Runs the code that Companion writes for the block, callbacks included."""
    window = QWidget()
    window.top_layout = QVBoxLayout(window)
    lines = [block.templates.render("imports"), f"self.block = {block.templates.render('make')}"]
    exec("\n".join([*lines, *block.get_callbacks()]), {"self": window, "samp_rate": 32000})
    return window.block


def message_ports(ports):
    return {port.key for port in ports if port.domain == "message"}


def test_every_block_has_a_definition():
    classes = [(name, kind) for name, kind in vars(sparsefusion).items() if isinstance(kind, type)]
    native = {name for name, kind in classes if issubclass(kind, gr.gr_python.basic_block)}
    shown = {name.removesuffix("_cc").removesuffix("_ff") for name in native - {"spectrum_probe"}}
    assert shown | {"scanner_panel", "source_panel", "simulated_antennas"} == set(NAMES)


@pytest.mark.parametrize(("name", "settings"), ACCEPTED, ids=str)
def test_accepted_settings_make_a_block_with_the_ports_drawn(platform, name, settings):
    block, errors = place(platform, name, settings)
    assert errors == []
    made = construct(block)
    for ports, signature in (
        (block.active_sinks, made.input_signature()),
        (block.active_sources, made.output_signature()),
    ):
        drawn = [
            port.vlen * {"complex": 8, "float": 4}[port.dtype] for port in ports if port.domain == "stream"
        ]
        assert drawn == [signature.sizeof_stream_item(n) for n in range(signature.max_streams())]


@pytest.mark.parametrize("name", NAMES)
def test_every_choice_works(platform, name):
    for key, parameter in place(platform, name, {})[0].params.items():
        for option in parameter.options:
            block, errors = place(platform, name, {key: option})
            assert errors == []
            construct(block)


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"simulated_antennas"}))
def test_message_ports_are_the_blocks_own_and_the_help_explains_them(platform, name):
    block, _ = place(platform, name, {})
    made, text = construct(block), block.documentation[""]
    for drawn, real in (block.sinks, made.message_ports_in()), (block.sources, made.message_ports_out()):
        assert message_ports(drawn) == set(str(real).strip("#()").split()) - {"system"}
        assert all(f'"{port}"' in text for port in message_ports(drawn))
    assert block.category == ["Sparse Fusion"]


@pytest.mark.parametrize(("name", "settings"), REFUSED, ids=str)
def test_what_the_block_would_refuse_is_caught_before_the_run(platform, name, settings):
    block, errors = place(platform, name, settings)
    assert any("Assertion" in error for error in errors)
    with pytest.raises(ValueError):
        construct(block)


def test_the_panel_asks_for_a_qt_flowgraph(platform):
    _, errors = place(platform, "source_panel", {}, generate="no_gui")
    assert any("Can't generate" in error for error in errors)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.grc")), ids=lambda path: path.stem)
def test_examples_set_only_parameters_and_choices_that_exist(platform, path):
    """Companion drops an unknown parameter, and replaces an unknown choice, without a word."""
    graph = platform.make_flow_graph(str(path))
    for given in yaml.safe_load(path.read_text())["blocks"]:
        parameters = graph.get_block(given["name"]).params
        assert {key: parameters[key].get_value() for key in given["parameters"]} == given["parameters"]
