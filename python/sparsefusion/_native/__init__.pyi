# Written by scripts/stubs.sh from the bindings.
# ruff: noqa: E501, RUF100
import os
import typing
from collections.abc import Sequence

import gnuradio.gr.gr_python
import numpy

from . import _batch as _batch
from . import _filters as _filters

class Bearing:
    """
    Where a signal comes from, in degrees.
    """
    def __repr__(self) -> str: ...
    @property
    def azimuth(self) -> float:
        """
        Clockwise from the boresight, from 0 to 360.
        """
    @property
    def azimuth_error(self) -> float:
        """
        One standard deviation.
        """
    @property
    def elevation(self) -> float | None:
        """
        Above the horizon; None for a line.
        """

class Sighting:
    """
    How an array heard a transmitter of known direction.
    """
    def __init__(
        self,
        azimuth: float,
        frequency: float,
        response: numpy.ndarray[typing.Any, numpy.dtype[numpy.complex128]],
        elevation: float = 0.0,
    ) -> None: ...
    @property
    def azimuth(self) -> float: ...
    @property
    def elevation(self) -> float: ...
    @property
    def frequency(self) -> float: ...
    @property
    def response(self) -> list[complex]: ...

class AntennaArray:
    """
    The positions of a receiver's antennas, and their calibration. In metres: x is the boresight, y is to its left and z is up.
    """
    @staticmethod
    def circle(antennas: int, radius: float) -> AntennaArray:
        """
        The first antenna is on the boresight, and the others follow clockwise.
        """
    @staticmethod
    def line(antennas: int, spacing: float) -> AntennaArray:
        """
        Across the boresight, from left to right.
        """
    @staticmethod
    def load(path: str | os.PathLike[str]) -> AntennaArray:
        """
        Reads a saved array, SigMF metadata, or a table of x, y and perhaps z.
        """
    @staticmethod
    def parse(description: str | os.PathLike[str], antennas: int) -> AntennaArray:
        """
        From 'circle:RADIUS' or 'line:SPACING', or else a file to load.
        """
    def __getstate__(self) -> str: ...
    def __init__(self, positions: numpy.ndarray[typing.Any, numpy.dtype[numpy.float64]]) -> None: ...
    def __len__(self) -> int: ...
    def __repr__(self) -> str: ...
    def __setstate__(self, arg0: str) -> None: ...
    def ambiguity(self, frequency: float) -> str | None:
        """
        Why bearings at this frequency may be wrong, or None.
        """
    def bearing(
        self,
        column: numpy.ndarray[typing.Any, numpy.dtype[numpy.complex128]],
        frequency: float,
        variance: float = 0.0,
    ) -> Bearing:
        """
        The direction that best explains a mixing column. variance is the expected squared error of the column at unit length, if that is known.
        """
    def calibrated(self, sightings: Sequence[Sighting]) -> AntennaArray:
        """
        The same positions, corrected by these sightings at about one frequency.
        """
    def response(
        self, frequency: float, azimuth: float, elevation: float = 0.0
    ) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.complex128]]:
        """
        The steering vector: how the channels hear a plane wave.
        """
    def save(self, path: str | os.PathLike[str]) -> None:
        """
        Writes JSON, and replaces the file atomically.
        """
    @property
    def calibration(self) -> str:
        """
        What the calibration corrects, in words.
        """
    @property
    def positions(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.float64]]:
        """
        (antennas, 3) metres.
        """

class BandScanner:
    """
    Finds, separates, places and names the transmissions in a stream that comes in pieces.

    Samples have a row each and a column per coherent channel. They are complex, or pairs of I and Q in
    uint8, int8 or int16, as radios store them.

    model: a Classifier, a Model, a model's file, "common", or "" for no examples yet. With None,
        events are not named.
    frequency: of the stream's centre, in Hz.
    array: an AntennaArray, "circle:RADIUS", "line:SPACING" or a file. It gives bearings.
    pause: the seconds of silence that end an event; by default it follows from the bandwidth.
    interval: the seconds per event of a signal that goes on.
    signals: whether events carry their clean samples.
    threads: 0 is one per core. The events do not depend on it.
    """
    def __init__(
        self,
        sample_rate: float,
        channels: int = 1,
        model: typing.Any = None,
        *,
        frequency: float | None = None,
        array: typing.Any = None,
        pause: float | None = None,
        interval: float = 1.0,
        signals: bool = False,
        threads: int = 1,
    ) -> None: ...
    def feed(self, samples: typing.Any) -> list[ScanEvent]:
        """
        Takes the next samples, and returns the events that have ended.
        """
    def finish(self) -> list[ScanEvent]:
        """
        Ends the events under way, at the stream's end or at a gap, and returns them.
        """
    def set_array(self, array: typing.Any) -> None:
        """
        A change ends the events under way.
        """
    def set_frequency(self, frequency: float | None) -> None:
        """
        A change ends the events under way.
        """
    def set_sample_rate(self, sample_rate: float) -> None:
        """
        A change ends the events under way.
        """
    def set_time(self, seconds: float) -> None:
        """
        The next sample's time in Unix seconds. A jump ends the events under way.
        """
    def skip(self, count: int) -> None:
        """
        Counts so many samples without looking at them.
        """
    def taught(self) -> Model:
        """
        The Model with all that it has learnt.
        """
    def teach(self, label: str, *, id: int | None = None, kind: int | None = None) -> None:
        """
        Learns a recent event, by default the latest, or a kind of strangers.
        """
    @property
    def warnings(self) -> list[str]:
        """
        What the user should be told, each thing once. It only grows.
        """

class covariance_cc(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Publishes on `matrices` each window's covariance, and the matrices that `method` would diagonalize.
    """
    def __init__(self, channels: int, method: str = "auto", window: int = 16384) -> None: ...

class covariance_ff(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Publishes on `matrices` each window's covariance, and the matrices that `method` would diagonalize.
    """
    def __init__(self, channels: int, method: str = "auto", window: int = 16384) -> None: ...

class joint_diagonalizer(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Turns a covariance block's messages into unmixing matrices for Multiply by Matrix.
    """
    def __init__(self, sources: int = 0, solver: str = "auto") -> None: ...

class separator_cc(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Separates the sources that several coherent channels hear at once.

    Publishes each estimate on `mixing`; takes `freeze`, `unfreeze`, `reset` and `start` on `command`.

    channels: the number of inputs, 1 to 256.
    sources: the number of outputs. With 0 the block counts the sources, and has one output per channel.
    method: "auto", "amuse", "sobi", "fobi", "jade", "nonstationary" or "sparse".
    window: samples per estimate, at least 256. It is also the latency, unless causal.
    align: whether to find and remove delays between the channels.
    taps: the length of the filters that undo echoes. 0 chooses, and 1 is one matrix.
    causal: whether to apply each estimate to the window after it, with no look-ahead.
    idle: what idle outputs carry: "zeros" or "noise".
    burst_tags: whether to tag `burst`, true and false, where a source starts and stops.
    array: "circle:RADIUS", "line:SPACING" or a geometry file, for bearings on `mixing`.
    frequency: in Hz, for those bearings. With 0 it comes from `rx_freq` tags.
    """
    def __init__(
        self,
        channels: int,
        sources: int = 0,
        method: str = "auto",
        window: int = 16384,
        align: bool = True,
        taps: int = 0,
        causal: bool = False,
        idle: str = "zeros",
        burst_tags: bool = False,
        array: str = "",
        frequency: float = 0.0,
    ) -> None: ...
    def frozen(self) -> bool:
        """
        Whether the estimate is frozen.
        """
    def reset(self) -> None:
        """
        Forgets sources, ports and delays, from the next window on.
        """
    def set_frozen(self, frozen: bool) -> None:
        """
        While frozen, the block goes on applying its last estimate, with no look-ahead.
        """
    def start_from(
        self,
        unmixing: typing.Any,
        mixing: typing.Any = None,
        mean: typing.Any = None,
        delays: typing.Any = None,
    ) -> None:
        """
        Goes on from this estimate: port i carries row i of unmixing @ (channels - mean).
        """

class separator_ff(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Separates the sources that several coherent channels hear at once.

    Publishes each estimate on `mixing`; takes `freeze`, `unfreeze`, `reset` and `start` on `command`.

    channels: the number of inputs, 1 to 256.
    sources: the number of outputs. With 0 the block counts the sources, and has one output per channel.
    method: "auto", "amuse", "sobi", "fobi", "jade", "nonstationary" or "sparse".
    window: samples per estimate, at least 256. It is also the latency, unless causal.
    align: whether to find and remove delays between the channels.
    taps: the length of the filters that undo echoes. 0 chooses, and 1 is one matrix.
    causal: whether to apply each estimate to the window after it, with no look-ahead.
    idle: what idle outputs carry: "zeros" or "noise".
    burst_tags: whether to tag `burst`, true and false, where a source starts and stops.
    array: "circle:RADIUS", "line:SPACING" or a geometry file, for bearings on `mixing`.
    frequency: in Hz, for those bearings. With 0 it comes from `rx_freq` tags.
    """
    def __init__(
        self,
        channels: int,
        sources: int = 0,
        method: str = "auto",
        window: int = 16384,
        align: bool = True,
        taps: int = 0,
        causal: bool = False,
        idle: str = "zeros",
        burst_tags: bool = False,
        array: str = "",
        frequency: float = 0.0,
    ) -> None: ...
    def frozen(self) -> bool:
        """
        Whether the estimate is frozen.
        """
    def reset(self) -> None:
        """
        Forgets sources, ports and delays, from the next window on.
        """
    def set_frozen(self, frozen: bool) -> None:
        """
        While frozen, the block goes on applying its last estimate, with no look-ahead.
        """
    def start_from(
        self,
        unmixing: typing.Any,
        mixing: typing.Any = None,
        mean: typing.Any = None,
        delays: typing.Any = None,
    ) -> None:
        """
        Goes on from this estimate: port i carries row i of unmixing @ (channels - mean).
        """

class canceller_cc(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Gives the channels back without their strongest sources. All else stays, noise included.

    sources: how many of the strongest to remove. 0 removes all that is 6 dB above the noise.
    ports: if given, removes instead the sources that a separator with the same arguments puts there.

    The other arguments, the messages and the methods are the separator's.
    """
    def __init__(
        self,
        channels: int,
        sources: int = 0,
        method: str = "auto",
        window: int = 16384,
        align: bool = True,
        taps: int = 0,
        causal: bool = False,
        ports: Sequence[int] = [],
    ) -> None: ...
    def frozen(self) -> bool:
        """
        Whether the estimate is frozen.
        """
    def reset(self) -> None:
        """
        Forgets sources, ports and delays, from the next window on.
        """
    def set_frozen(self, frozen: bool) -> None:
        """
        While frozen, the block goes on applying its last estimate, with no look-ahead.
        """
    def start_from(
        self,
        unmixing: typing.Any,
        mixing: typing.Any = None,
        mean: typing.Any = None,
        delays: typing.Any = None,
    ) -> None:
        """
        Goes on from this estimate: port i carries row i of unmixing @ (channels - mean).
        """

class canceller_ff(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Gives the channels back without their strongest sources. All else stays, noise included.

    sources: how many of the strongest to remove. 0 removes all that is 6 dB above the noise.
    ports: if given, removes instead the sources that a separator with the same arguments puts there.

    The other arguments, the messages and the methods are the separator's.
    """
    def __init__(
        self,
        channels: int,
        sources: int = 0,
        method: str = "auto",
        window: int = 16384,
        align: bool = True,
        taps: int = 0,
        causal: bool = False,
        ports: Sequence[int] = [],
    ) -> None: ...
    def frozen(self) -> bool:
        """
        Whether the estimate is frozen.
        """
    def reset(self) -> None:
        """
        Forgets sources, ports and delays, from the next window on.
        """
    def set_frozen(self, frozen: bool) -> None:
        """
        While frozen, the block goes on applying its last estimate, with no look-ahead.
        """
    def start_from(
        self,
        unmixing: typing.Any,
        mixing: typing.Any = None,
        mean: typing.Any = None,
        delays: typing.Any = None,
    ) -> None:
        """
        Goes on from this estimate: port i carries row i of unmixing @ (channels - mean).
        """

class scanner(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Finds every transmission in a band, separates those that meet, and places and names each.

    Verdicts leave on the message port `events`, and with their clean samples on `signals`. The port
    `enrol` teaches it while it runs.

    channels: the number of coherent inputs.
    array: an AntennaArray, "circle:RADIUS", "line:SPACING" or a file. It gives bearings.
    live: whether to leave out the weakest signals rather than hold up the stream.
    threads: 0 is one per core. The events do not depend on it.
    model: a model file, "common", a Model or a Classifier; "" or None starts with no examples.
    sample_rate: in Hz.
    frequency: of the stream's centre, in Hz; 0 takes it from rx_freq tags.
    pause: the seconds of silence that end an event; 0 goes by its bandwidth.
    interval: the seconds per event of a signal that goes on.
    """
    def __init__(
        self,
        sample_rate: float,
        channels: int = 1,
        model: typing.Any = "",
        array: typing.Any = "",
        frequency: float = 0.0,
        pause: float = 0.0,
        interval: float = 1.0,
        live: bool = False,
        threads: int = 0,
    ) -> None: ...
    def set_frequency(self, frequency: float) -> None:
        """
        A change ends the events under way.
        """
    def set_sample_rate(self, sample_rate: float) -> None:
        """
        A change ends the events under way.
        """
    def taught(self) -> Model:
        """
        The Model with all that the block has been taught.
        """

class event_detector(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Finds transmissions in an IQ stream, in time and frequency, with no threshold to set.

    Each leaves on the message port `events` as a PDU, tuned to its centre and decimated.

    sample_rate: in Hz.
    frequency: of the stream's centre, in Hz; 0 takes it from rx_freq tags.
    pause: the seconds of silence that end an event; 0 goes by its bandwidth.
    interval: the seconds per event of a signal that goes on.
    """
    def __init__(
        self, sample_rate: float, pause: float = 0.0, interval: float = 1.0, frequency: float = 0.0
    ) -> None: ...
    def set_frequency(self, frequency: float) -> None:
        """
        A change ends the events under way.
        """
    def set_sample_rate(self, sample_rate: float) -> None:
        """
        A change ends the events under way.
        """

class signal_classifier(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Finds transmissions in IQ streams and names each, on the message port `events`.

    The port `enrol` teaches it while it runs.

    inputs: the number of streams, such as a separator's ports.
    model: a model file, "common", a Model or a Classifier; "" or None starts with no examples.
    sample_rate: in Hz.
    frequency: of the stream's centre, in Hz; 0 takes it from rx_freq tags.
    pause: the seconds of silence that end an event; 0 goes by its bandwidth.
    interval: the seconds per event of a signal that goes on.
    """
    def __init__(
        self,
        model: typing.Any,
        sample_rate: float,
        inputs: int = 1,
        pause: float = 0.0,
        interval: float = 1.0,
        frequency: float = 0.0,
    ) -> None: ...
    def set_frequency(self, frequency: float) -> None:
        """
        A change ends the events under way.
        """
    def set_sample_rate(self, sample_rate: float) -> None:
        """
        A change ends the events under way.
        """
    def taught(self) -> Model:
        """
        The Model with all that the block has been taught.
        """

class event_player(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Plays a scanner's `signals` one after another as one stream, for a decoder.

    sample_rate: of the output, in Hz.
    label: plays only events of this name; "unknown" is strangers, and "" is all.
    source: plays only this emitter; -1 is all.
    """
    def __init__(self, sample_rate: float = 250000.0, label: str = "", source: int = -1) -> None: ...
    def set_label(self, label: str) -> None: ...
    def set_source(self, source: int) -> None: ...

class event_log(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Writes a line for each verdict on `events`: CSV if the path ends in .csv, or else JSON. An earlier log is added to.
    """
    def __init__(self, path: typing.Any) -> None: ...

class somp_classifier(
    gnuradio.gr.gr_python.sync_block, gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block
):
    """
    Names events from the user's own views: a vector stream per view, or messages on 'views'.

    Sends a dictionary per event on 'events', with id, label (nil for a stranger), score and examples.
    'enrol' takes {label, id}, {label}, a PDU with a label, and {save: path}.
    """
    @typing.overload
    def __init__(
        self,
        model: str | os.PathLike[str] = "",
        view_sizes: Sequence[int] = [],
        is_complex: bool | None = None,
        strangers: bool | None = None,
    ) -> None:
        """
        model is a file, or '' to start with no examples. The rest default to the file's.
        """
    @typing.overload
    def __init__(self, model: Classifier) -> None: ...
    def taught(self) -> Model:
        """
        The Model, with all that has been enrolled.
        """

class SpectrumReading:
    """
    Powers in dB, where 0 is that of a sample of magnitude 1.
    """
    @property
    def frequencies(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.float32]]:
        """
        In Hz, rising; from 0 for a real stream.
        """
    @property
    def is_idle(self) -> bool:
        """
        Whether the stream held only zeros, as a separator's idle port does.
        """
    @property
    def level(self) -> float:
        """
        The power of the whole stream.
        """
    @property
    def peaks(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.float32]]:
        """
        The spectrum, falling back slowly so that bursts can be seen.
        """
    @property
    def spectrum(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.float32]]:
        """
        The power in each bin.
        """

class spectrum_probe(
    gnuradio.gr.gr_python.sync_block, gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block
):
    """
    Measures the spectrum and level of each input, for a display to fetch at its own pace.

    sample_rate: in Hz.
    inputs: the number of streams, 0 to 64.
    is_complex: whether they are complex or float.
    fft_size: a power of two from 32 to 32768.
    row_seconds: the time that a row of input 0's waterfall covers; 0 for no waterfall.
    """
    def __init__(
        self,
        sample_rate: float,
        inputs: int = 1,
        is_complex: bool = True,
        fft_size: int = 512,
        row_seconds: float = 0.0,
    ) -> None: ...
    def read(self) -> list[SpectrumReading]:
        """
        A SpectrumReading per input: the mean since the last call.
        """
    def seconds(self) -> float:
        """
        The stream's time.
        """
    def set_sample_rate(self, sample_rate: float) -> None:
        """
        Goes on at this rate.
        """
    def take_messages(self, port: str, most: int) -> list:
        """
        The dictionaries that wait at a port with no handler. A PDU gives its metadata, and itself as `pdu`.
        """
    def take_rows(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.float32]]:
        """
        The waterfall's rows since the last call, oldest first, in dB.
        """

class Verdicts:
    """
    What a Classifier makes of events, with a row for each.
    """
    @property
    def example(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.int64]]:
        """
        The nearest class's likest example, or -1.
        """
    @property
    def example_residuals(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.float64]]:
        """
        (events, views): what that example alone leaves unexplained in each view.
        """
    @property
    def labels(self) -> list:
        """
        The label, or None for a stranger.
        """
    @property
    def nearest(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.int64]]:
        """
        The nearest class, as an index into labels.
        """
    @property
    def probabilities(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.float64]]:
        """
        (events, classes), if asked for.
        """
    @property
    def residuals(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.float64]]:
        """
        (events, classes): the share that each class leaves unexplained.
        """
    @property
    def scores(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.float64]]:
        """
        From 0 to 1. Strangers score under 0.5.
        """
    @property
    def support(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.int64]]:
        """
        (events, sparsity): the examples chosen, in order; -1 after an early stop.
        """
    @property
    def view_residuals(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.float64]]:
        """
        (events, classes, views): the same per view; NaN for a missing one.
        """

class Classifier:
    """
    Names events by multi-task SOMP over a copy of a Model's examples.
    """
    def __getstate__(self) -> tuple: ...
    def __init__(self, model: Model) -> None:
        """
        Chooses the settings from the examples, unless the model has them.
        """
    def __setstate__(self, arg0: tuple) -> None: ...
    def classify(
        self, features: typing.Any, threads: int = 1, per_view: bool = True, probabilities: bool = False
    ) -> Verdicts:
        """
        Classifies one event or rows of them. A view with a NaN is left out. The verdicts do not depend on threads; 0 takes every core. Without per_view, view_residuals is empty, which saves memory.
        """
    @property
    def labels(self) -> list[str]:
        """
        The classes, in residuals' order.
        """
    @property
    def model(self) -> Model:
        """
        A copy of the model, with the chosen settings.
        """
    @property
    def settings(self) -> ClassifierSettings | None:
        """
        A copy of the chosen settings; None without examples.
        """

class Diagonalization:
    """
    What joint_diagonalize found.
    """
    def __repr__(self) -> str: ...
    @property
    def block_sizes(self) -> list[int]:
        """
        The sizes of the blocks on the diagonal, in the order of B's rows.
        """
    @property
    def converged(self) -> bool: ...
    @property
    def criterion(self) -> float:
        """
        The weighted sum of squares off the diagonals of every B C Bᴴ.
        """
    @property
    def diagonalizer(self) -> typing.Any:
        """
        B, with rows of unit length.
        """
    @property
    def iterations(self) -> int:
        """
        Zero for a closed form.
        """
    @property
    def method(self) -> str:
        """
        The solver that ran.
        """

class LiveClassifier:
    """
    A copy of a Model that takes its edits, and can undo each.
    """
    def __init__(self, model: Model) -> None: ...
    def merge(self, other: Model) -> None: ...
    def remove_examples(self, numbers: Sequence[int]) -> None: ...
    def remove_label(self, label: str) -> None: ...
    def rename(self, old: str, new: str) -> None: ...
    def settled(self) -> Classifier:
        """
        The Classifier that knows of every edit so far.
        """
    def teach(self, features: typing.Any, label: str, group: str = "") -> None: ...
    def undo(self) -> None:
        """
        Takes back the latest edit that still stands.
        """

class ClassifierOptions:
    """
    What the user fixes. None is chosen from the examples.
    """

    least_threshold: float
    most_threshold: float
    ridge: float | None
    @property
    def kernel(self) -> typing.Any:
        """
        'linear', 'gaussian' or None.
        """
    @kernel.setter
    def kernel(self, arg1: str | None) -> None: ...
    @property
    def preferred_sparsity(self) -> int | None:
        """
        Where the search starts.
        """
    @preferred_sparsity.setter
    def preferred_sparsity(self, arg0: int | None) -> None: ...
    @property
    def preferred_weights(self) -> list[float]:
        """
        Where the search starts.
        """
    @preferred_weights.setter
    def preferred_weights(self, arg0: Sequence[float]) -> None: ...
    @property
    def sparsity(self) -> int | None:
        """
        The most examples that explain one event.
        """
    @sparsity.setter
    def sparsity(self, arg0: int | None) -> None: ...
    @property
    def standardize(self) -> bool | None:
        """
        Centre and scale each feature first.
        """
    @standardize.setter
    def standardize(self, arg0: bool | None) -> None: ...
    @property
    def strangers(self) -> bool:
        """
        Call an event unlike every class unknown.
        """
    @strangers.setter
    def strangers(self, arg0: bool) -> None: ...
    @property
    def view_limits(self) -> list[float]:
        """
        Per view, the residual above which it alone makes a stranger; or [].
        """
    @view_limits.setter
    def view_limits(self, arg0: Sequence[float]) -> None: ...
    @property
    def weights(self) -> list[float]:
        """
        One per view, or [] to have them chosen.
        """
    @weights.setter
    def weights(self, arg0: Sequence[float]) -> None: ...
    @property
    def widths(self) -> list[float]:
        """
        One per view, or [] to have them chosen.
        """
    @widths.setter
    def widths(self, arg0: Sequence[float]) -> None: ...

class ClassifierSettings:
    """
    The settings that a classifier works with.
    """

    kernel: str
    ridge: float
    size_bias: float
    sparsity: int
    standardize: bool
    weights: list[float]
    @property
    def sharpness(self) -> float:
        """
        Log-odds per unit of residual.
        """
    @sharpness.setter
    def sharpness(self, arg0: float) -> None: ...
    @property
    def threshold(self) -> float:
        """
        The strangeness at which the score is 0.5.
        """
    @threshold.setter
    def threshold(self, arg0: float) -> None: ...
    @property
    def widths(self) -> list[float]:
        """
        Per view, the Gaussian's squared width.
        """
    @widths.setter
    def widths(self, arg0: Sequence[float]) -> None: ...

class ViewRecipe:
    """
    What made a model's features.
    """

    settings: dict[str, float]
    version: int
    @property
    def name(self) -> str:
        """
        Empty for the user's own views.
        """
    @name.setter
    def name(self, arg0: str) -> None: ...

class Model:
    """
    Labelled examples and settings: what a model file holds.
    """

    options: ClassifierOptions
    recipe: ViewRecipe
    @staticmethod
    def check_destination(path: str | os.PathLike[str]) -> None:
        """
        Raises ValueError if save would, as the file is no model.
        """
    @staticmethod
    def load(path: str | os.PathLike[str]) -> Model:
        """
        Raises ValueError for a file that is no model, is damaged or has a newer format.
        """
    def __getstate__(self) -> bytes: ...
    def __init__(self, view_sizes: Sequence[int], is_complex: bool = False) -> None: ...
    def __len__(self) -> int: ...
    def __setstate__(self, arg0: bytes) -> None: ...
    def check(self) -> None:
        """
        Raises ValueError unless the fields are valid and agree.
        """
    def learn(
        self, features: typing.Any, labels: str | Sequence[str], groups: str | Sequence[str] = ""
    ) -> None:
        """
        Adds one example or rows of them, with their views side by side. A view with a NaN is missing. Labels and groups (the recordings) are one text for all, or one each.
        """
    def merge(self, other: Model) -> None:
        """
        Adds the examples of a model with the same views.
        """
    def remove_examples(self, numbers: Sequence[int]) -> None:
        """
        Numbers count from 0.
        """
    def remove_label(self, label: str) -> None: ...
    def rename(self, old: str, new: str) -> None:
        """
        Renames a label, or merges it into one that the model has.
        """
    def save(
        self, path: str | os.PathLike[str], keep_earlier: bool = False
    ) -> tuple[str | os.PathLike[str], str] | None:
        """
        Replaces the file atomically. An earlier model that holds more, or any with keep_earlier, stays as NAME.1.model; that path and the reason are then returned.
        """
    def teach(self, features: typing.Any, label: str, group: str = "") -> None:
        """
        As learn, but an event that is there already only gets the new label.
        """
    @property
    def example_groups(self) -> list[str]: ...
    @property
    def example_labels(self) -> list[str]: ...
    @property
    def example_weights(self) -> list[float]:
        """
        One per example, above 0. Assign a whole list.
        """
    @example_weights.setter
    def example_weights(self, arg1: Sequence[float]) -> None: ...
    @property
    def features(self) -> typing.Any:
        """
        A copy of the examples, one per row.
        """
    @property
    def is_complex(self) -> bool: ...
    @property
    def is_radio(self) -> bool:
        """
        Whether it names radio signals.
        """
    @property
    def is_series(self) -> bool:
        """
        Whether its views are raw series.
        """
    @property
    def labels(self) -> list[str]:
        """
        The classes, by first appearance.
        """
    @property
    def notes(self) -> dict[str, list[str]]:
        """
        Named lists of text. Assign a whole dict.
        """
    @notes.setter
    def notes(self, arg0: dict[str, list[str]]) -> None: ...
    @property
    def sample_rate(self) -> float:
        """
        Hz; 0 without a stream.
        """
    @sample_rate.setter
    def sample_rate(self, arg0: float) -> None: ...
    @property
    def settings(self) -> ClassifierSettings | None:
        """
        A copy of the chosen settings, or None. Set None after changing the options.
        """
    @settings.setter
    def settings(self, arg1: ClassifierSettings | None) -> None: ...
    @property
    def view_sizes(self) -> list[int]: ...

class SparseCode:
    """
    The codes of a batch, with a row per event.
    """
    @property
    def coefficients(self) -> numpy.ndarray[typing.Any, numpy.dtype[typing.Any]]:
        """
        (events, sparsity, views), for the atoms as given.
        """
    @property
    def residual(self) -> numpy.ndarray[typing.Any, numpy.dtype[typing.Any]]:
        """
        (events,): the Frobenius norm over all views.
        """
    @property
    def support(self) -> numpy.ndarray[typing.Any, numpy.dtype[typing.Any]]:
        """
        (events, sparsity): the atoms in the order chosen; -1 after an early stop.
        """

class MultitaskSomp:
    """
    Simultaneous orthogonal matching pursuit with a dictionary per view.
    """
    def __init__(
        self,
        dictionaries: typing.Iterable,
        sparsity: int = 10,
        tolerance: float = 0.0,
        weights: Sequence[float] | None = None,
        p: float = 1.0,
        rule: str = "matched",
        gram_bytes: int = 536870912,
    ) -> None:
        """
        dictionaries: an (atoms, size) array per view. Their type sets the precision.
        sparsity: the most atoms per event.
        tolerance: stop once the residual's unweighted norm is within this.
        weights: one per view, for choosing atoms.
        p: the norm that joins the views' scores, from 1 to infinity.
        rule: 'matched' (each view meets its own residual) or 'cross' (it meets all of them).
        gram_bytes: Gram matrices speed up 'matched', and are kept if they fit in this.
        """
    def encode(self, views: typing.Iterable, threads: int = 1) -> SparseCode:
        """
        Encodes an (events, size) array per view; vectors are one event. The codes do not depend on threads; 0 takes every core.
        """

class ScanEvent:
    """
    A packet with its repeats, or one interval of a signal that goes on.
    """

    FIELDS: typing.ClassVar[tuple] = (
        "source",
        "start",
        "duration",
        "offset",
        "bandwidth",
        "label",
        "score",
        "level",
        "frequency",
        "time",
        "snr",
        "azimuth",
        "azimuth_error",
        "elevation",
        "crowded",
        "nearest",
        "example",
        "disagreeing",
        "symbol_rate",
        "kind",
    )
    def __getstate__(self) -> tuple: ...
    def __repr__(self) -> str: ...
    def __setstate__(self, arg0: tuple) -> None: ...
    def fields(self) -> dict:
        """
        id, sample, continuous and FIELDS, by name.
        """
    def json(self) -> str:
        """
        FIELDS as one JSON object, rounded, with the time in ISO 8601.
        """
    @property
    def azimuth(self) -> float | None:
        """
        Degrees clockwise from the boresight; None with no geometry.
        """
    @property
    def azimuth_error(self) -> float | None:
        """
        One standard deviation, in degrees.
        """
    @property
    def bandwidth(self) -> float:
        """
        Hz; about nine tenths of its power.
        """
    @property
    def continuous(self) -> bool:
        """
        It is a piece of something longer.
        """
    @property
    def crowded(self) -> bool:
        """
        As many signals met as there are channels.
        """
    @property
    def disagreeing(self) -> list[str]:
        """
        The views in which it is unlike that example, worst first.
        """
    @property
    def duration(self) -> float:
        """
        Seconds.
        """
    @property
    def elevation(self) -> float | None:
        """
        Degrees; None for a line.
        """
    @property
    def example(self) -> int | None:
        """
        That example's number in the model.
        """
    @property
    def frequency(self) -> float | None:
        """
        On the air, if the radio's is known.
        """
    @property
    def id(self) -> int:
        """
        Counts a scanner's events from 0.
        """
    @property
    def kind(self) -> int | None:
        """
        A number that like strangers share.
        """
    @property
    def label(self) -> str | None:
        """
        None for a stranger.
        """
    @property
    def length(self) -> int:
        """
        In samples of the stream.
        """
    @property
    def level(self) -> float:
        """
        dB while it is on; a magnitude of 1 is 0 dB.
        """
    @property
    def nearest(self) -> str | None:
        """
        The label of the nearest example, also for a stranger.
        """
    @property
    def offset(self) -> float:
        """
        Its centre, in Hz from the stream's.
        """
    @property
    def passband(self) -> float:
        """
        The width in Hz that the filter kept.
        """
    @property
    def response(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.complex128]]:
        """
        Its column of the mixing matrix, at unit length.
        """
    @property
    def response_variance(self) -> float:
        """
        The expected squared length of that column's error.
        """
    @property
    def sample(self) -> int:
        """
        Its first sample in the stream.
        """
    @property
    def score(self) -> float:
        """
        Strangers score under 0.5.
        """
    @property
    def signal(self) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.complex64]] | None:
        """
        Its clean samples, from its start and tuned to its centre; None unless asked for.
        """
    @property
    def signal_rate(self) -> float:
        """
        The sample rate of signal.
        """
    @property
    def snr(self) -> float:
        """
        dB, after separation, within its bandwidth.
        """
    @property
    def source(self) -> int:
        """
        The emitter's lasting number; 0 with one channel.
        """
    @property
    def start(self) -> float:
        """
        Seconds from the stream's first sample.
        """
    @property
    def symbol_rate(self) -> float | None:
        """
        Baud, or None.
        """
    @property
    def time(self) -> float | None:
        """
        Of its start, in Unix seconds, if the clock is known.
        """

class Replayer:
    """
    Makes one stream for a decoder out of events: each centred, levelled and resampled, with quiet gaps between. format is cf32, cs16, cs8 or cu8.
    """
    def __init__(self, sample_rate: float = 250000.0, format: str = "cf32") -> None: ...
    def finish(self) -> numpy.ndarray[typing.Any, numpy.dtype[typing.Any]]:
        """
        The stream's last samples.
        """
    def play(self, event: ScanEvent) -> numpy.ndarray[typing.Any, numpy.dtype[typing.Any]]:
        """
        The stream's next samples: complex, or integers with I before Q.
        """
    @property
    def narrowed(self) -> int:
        """
        How many events were wider than the sample rate.
        """

def amari_index(unmixing: typing.Any, mixing: typing.Any) -> float:
    """
    How far unmixing @ mixing is from a scaled permutation: 0 is perfect, 1 the worst.
    """

def joint_block_diagonalize(
    matrices: typing.Any,
    block_sizes: Sequence[int] | None = None,
    *,
    method: str = "auto",
    weights: Sequence[float] | None = None,
    start: typing.Any = None,
    tolerance: float = 0.0001,
    max_iterations: int = 1000,
) -> Diagonalization:
    """
    Finds one B that makes every B C Bᴴ nearly block diagonal.

    block_sizes: the blocks, in the order wanted. None finds them, largest first.
    method: the solver that gives the start. With "jacobi" or "gradient", B stays unitary.
    The other arguments are those of joint_diagonalize.
    """

def joint_diagonalize(
    matrices: typing.Any,
    method: str = "auto",
    *,
    weights: Sequence[float] | None = None,
    start: typing.Any = None,
    tolerance: float = 0.0001,
    max_iterations: int = 1000,
) -> Diagonalization:
    """
    Finds one B that makes every B C Bᴴ nearly diagonal.

    matrices: shape (K, M, M), real or complex.
    method: "jacobi" or "gradient" for a unitary B; "pham" (positive definite matrices only), "acdc"
        or "ffdiag" for any B; "auto" chooses.
    weights: one per matrix, none negative.
    start: an earlier diagonalizer to go on from.
    tolerance: converged once a step, taken or foreseen, mixes no two rows by more than this.
    """

def open_model(name: typing.Any) -> Model:
    """
    '' has no examples yet, 'common' is the starter model, and any other name is a file.
    """

def scan(
    samples: typing.Any,
    sample_rate: float,
    model: typing.Any = None,
    *,
    frequency: float | None = None,
    array: typing.Any = None,
    pause: float | None = None,
    interval: float = 1.0,
    signals: bool = True,
    threads: int = 1,
) -> list[ScanEvent]:
    """
    Every transmission in these samples, separated, placed and named, in the order of their starts.

    Samples have a row each and a column per coherent channel. They are complex, or pairs of I and Q in
    uint8, int8 or int16, as radios store them.

    model: a Classifier, a Model, a model's file, "common", or "" for no examples yet. With None,
        events are not named.
    frequency: of the stream's centre, in Hz.
    array: an AntennaArray, "circle:RADIUS", "line:SPACING" or a file. It gives bearings.
    pause: the seconds of silence that end an event; by default it follows from the bandwidth.
    interval: the seconds per event of a signal that goes on.
    signals: whether events carry their clean samples.
    threads: 0 is one per core. The events do not depend on it.
    """

def series_model(sensors: int, length: int) -> Model:
    """
    A Model of raw series: an event has one per sensor, side by side, of any one length.
    """

def signal_examples(
    samples: typing.Iterable,
    sample_rate: float,
    band: tuple[float, float] | None = None,
    during: tuple[int, int] | None = None,
) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.float64]]:
    """
    The examples that one recording of one transmitter gives a signal_model, a row each.

    The strongest event comes first; there are no rows if nothing was heard. Learn them under one group.

    samples: a complex array, with a column per antenna if there are several, or an iterable of them.
    band: (low, high) in Hz about the centre; only events centred there count.
    during: (first, end) in samples; the event that best matches them is taken, not the strongest.
    """

def signal_model(sample_rate: float) -> Model:
    """
    A Model for signal_classifier, with no examples yet. It names signals at any rate.
    """

__version__: str
