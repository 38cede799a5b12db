# Written by scripts/stubs.sh from the bindings.
# ruff: noqa: E501, RUF100
import os
import typing
from collections.abc import Sequence

import gnuradio.gr.gr_python
import numpy

from . import _batch as _batch

class Verdicts:
    """
    What a Classifier makes of events, with a row for each.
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
    def classify(self, features: typing.Any, threads: int = 1, per_view: bool = True) -> Verdicts:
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
    sparsity: int
    standardize: bool
    weights: list[float]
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
    def save(self, path: str | os.PathLike[str]) -> None:
        """
        Replaces the file atomically.
        """
    @property
    def example_groups(self) -> list[str]: ...
    @property
    def example_labels(self) -> list[str]: ...
    @property
    def features(self) -> typing.Any:
        """
        A copy of the examples, one per row.
        """
    @property
    def is_complex(self) -> bool: ...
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

    Publishes each estimate on `mixing`; takes `freeze`, `unfreeze` and `reset` on `command`.

    channels: the number of inputs, 1 to 256.
    sources: the number of outputs. With 0 the block counts the sources, has one output per
        channel, and writes zeros to the idle ones.
    method: "auto", "amuse", "sobi", "fobi", "jade", "nonstationary" or "sparse".
    window: samples per estimate, at least 256. It is also the latency.
    align: whether to find and remove delays of up to 64 samples between the channels.
    """
    def __init__(
        self, channels: int, sources: int = 0, method: str = "auto", window: int = 16384, align: bool = True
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
        While frozen, the block goes on applying its last estimate.
        """

class separator_ff(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Separates the sources that several coherent channels hear at once.

    Publishes each estimate on `mixing`; takes `freeze`, `unfreeze` and `reset` on `command`.

    channels: the number of inputs, 1 to 256.
    sources: the number of outputs. With 0 the block counts the sources, has one output per
        channel, and writes zeros to the idle ones.
    method: "auto", "amuse", "sobi", "fobi", "jade", "nonstationary" or "sparse".
    window: samples per estimate, at least 256. It is also the latency.
    align: whether to find and remove delays of up to 64 samples between the channels.
    """
    def __init__(
        self, channels: int, sources: int = 0, method: str = "auto", window: int = 16384, align: bool = True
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
        While frozen, the block goes on applying its last estimate.
        """

class event_detector(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Finds transmissions in an IQ stream, in time and frequency, with no threshold to set.

    Each leaves on the message port `events` as a PDU, tuned to its centre and decimated.

    sample_rate: in Hz.
    pause: the seconds of silence that end an event; repeats that follow sooner are one.
    interval: the seconds per event of a signal that goes on.
    """
    def __init__(self, sample_rate: float, pause: float = 0.06, interval: float = 1.0) -> None: ...
    def set_sample_rate(self, sample_rate: float) -> None:
        """
        Ends the events under way, and goes on at this rate.
        """

class signal_classifier(gnuradio.gr.gr_python.block, gnuradio.gr.gr_python.basic_block):
    """
    Finds transmissions in IQ streams and names each, on the message port `events`.

    The port `enrol` teaches it while it runs: {label, id} names a recent event, {label} the latest,
    and {save: path} saves the model.

    model: a model file, a Classifier over a signal_model, or "" or None to start with no examples.
    sample_rate: in Hz; it need not be the rate at which the model was learnt.
    inputs: the number of streams, such as a separator's ports.
    pause: the seconds of silence that end an event; repeats that follow sooner are one.
    interval: the seconds per event of a signal that goes on.
    """
    def __init__(
        self,
        model: typing.Any,
        sample_rate: float,
        inputs: int = 1,
        pause: float = 0.06,
        interval: float = 1.0,
    ) -> None: ...
    def set_sample_rate(self, sample_rate: float) -> None:
        """
        Ends the events under way, and goes on at this rate.
        """
    def taught(self) -> Model:
        """
        The Model with all that the block has been taught.
        """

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
    """
    def __init__(
        self, sample_rate: float, inputs: int = 1, is_complex: bool = True, fft_size: int = 512
    ) -> None: ...
    def read(self) -> list[SpectrumReading]:
        """
        A SpectrumReading per input: the mean since the last call.
        """
    def set_sample_rate(self, sample_rate: float) -> None:
        """
        Goes on at this rate.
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

def signal_examples(
    samples: typing.Iterable, sample_rate: float, band: tuple[float, float] | None = None
) -> numpy.ndarray[typing.Any, numpy.dtype[numpy.float64]]:
    """
    The examples that one recording of one transmitter gives a signal_model, a row each.

    The strongest event comes first; there are no rows if nothing was heard. Learn them under one group.

    samples: a one-dimensional complex array, or an iterable of them.
    band: (low, high) in Hz about the centre; only events centred there count.
    """

def signal_model(sample_rate: float) -> Model:
    """
    A Model for signal_classifier, with no examples yet. It names signals at any rate.
    """

__version__: str
