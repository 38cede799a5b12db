"""Blind source separation of a whole recording."""

import warnings
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from .._native import _batch
from ..filters import FilterFit, fit_filters
from .validation import validated

_LARGEST = 2**31 - 1


class SourceSeparation(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Separates linearly mixed sources, real or complex. X has a row per sample, in time order.

    Sources have unit variance. They come in the order of the shares of the channels' variances
    that they explain, and each is positive at the channel where its share is largest.

    Parameters
    ----------
    n_sources : int, "auto" or None
        None takes the channels' numerical rank. "auto" counts what stands out from the noise.
    method : "auto", "amuse", "sobi", "mdsobi", "fobi", "jade", "nonstationary" or "sparse"
        What tells the sources apart. "auto" uses whichever condition holds.
    solver : "auto", "jacobi", "gradient", "pham", "acdc" or "ffdiag"
        The joint diagonalizer. With method, solver, lags, blocks and groups at their defaults,
        its answer is then refined by the sources' likelihood.
    lags : int, sequence of int or None
        The lags in samples, or a number n for 1 to n. For "mdsobi", the shifts along each axis.
    shape : sequence of int or None
        For "mdsobi": the shape of the image or volume whose points are the rows of X, in C order.
    blocks : int or None
        How many stretches of time "nonstationary" compares.
    groups : sequence of int, "auto" or None
        For sources that are independent only between groups: the groups' sizes, or "auto".
    align : bool
        Finds each channel's delay against channel 0, and removes it first.
    taps : int or "auto"
        The length of the separating filters, for channels with echoes. 1 is one matrix. "auto" uses
        filters only where one matrix does not serve, and takes real X for sound at 16 kHz. With
        filters, only n_sources applies of the settings above: None counts complex sources, and
        "auto" gives real X a source per channel. Sources then keep the level that the channels hear.
    threads : int
        0 means one per core. The result does not depend on it.

    Attributes
    ----------
    components_ : (n_sources_, channels)
        The sources are (X - mean_) @ components_.T.
    mixing_ : (channels, n_sources_)
    filters_ : sparsefusion.filters.FilterFit or None
        With filters, components_ and mixing_ are only their responses at each source's centre
        frequency, and noise_variance_ is NaN.
    mean_, noise_variance_, delays_ : (channels,)
        The noise is what the sources leave unexplained. Delays are in samples.
    n_sources_ : int
    group_sizes_ : list of int
        The sizes of the groups of consecutive sources.
    n_iter_ : int
    converged_ : bool
        If not, `fit` also issues scikit-learn's ConvergenceWarning.
    """

    def __init__(
        self,
        n_sources: int | str | None = None,
        method: str = "auto",
        *,
        solver: str = "auto",
        lags: int | Sequence[int] | None = None,
        shape: Sequence[int] | None = None,
        blocks: int | None = None,
        groups: Sequence[int] | str | None = None,
        align: bool = False,
        taps: int | str = 1,
        threads: int = 1,
    ) -> None:
        self.n_sources = n_sources
        self.method = method
        self.solver = solver
        self.lags = lags
        self.shape = shape
        self.blocks = blocks
        self.groups = groups
        self.align = align
        self.taps = taps
        self.threads = threads

    def fit(self, X: Any, y: Any = None) -> "SourceSeparation":
        """Finds the sources of X, of shape (samples, channels). y is ignored."""
        samples = validated(self, X, reset=True, check_finite=False)
        options = self._options(len(samples))
        taps = 0 if _is_auto(self.taps) else _whole_number("taps", self.taps, others=", 'auto'") or 1
        self.filters_ = None if taps == 1 else fit_filters(samples, taps, options["sources"])
        if self.filters_ is None:
            self._fit_matrix(samples, options)
        else:
            self._describe(self.filters_)
        self.n_sources_ = self._n_features_out = len(self.components_)
        return self

    def _describe(self, fit: FilterFit) -> None:
        self.components_, self.mixing_, self.mean_ = fit.unmixing, fit.mixing, fit.mean
        self.delays_, self.noise_variance_ = fit.delays, np.full(len(fit.mean), np.nan)
        self.group_sizes_, self.n_iter_, self.converged_ = [1] * len(fit.unmixing), 1, True

    def _fit_matrix(self, samples: np.ndarray, options: dict[str, Any]) -> None:
        (
            self.components_,
            self.mixing_,
            self.mean_,
            self.noise_variance_,
            delays,
            self.group_sizes_,
            self.n_iter_,
            self.converged_,
        ) = _batch.separate(samples, **options)
        self.delays_ = np.array(delays)
        if not self.converged_:
            warnings.warn(
                f"the separation did not converge in {self.n_iter_} iterations, so some sources may still "
                "be mixed; try fewer sources, more samples or another method",
                ConvergenceWarning,
                stacklevel=3,
            )

    def transform(self, X: Any) -> np.ndarray:
        """The sources, of shape (samples, n_sources_). X may be another recording of the same mixture."""
        channels = self._channels(X)
        if self.filters_ is not None:
            return self.filters_.sources_of(channels)
        return _batch.sources_of(channels, self._fitted(), self._threads())

    def inverse_transform(self, X: Any) -> np.ndarray:
        """The channels that the sources X give."""
        check_is_fitted(self, "components_")
        sources = self._promoted(np.asarray(X))
        if self.filters_ is not None:
            return self.filters_.channels_of(sources)
        return _batch.channels_of(sources, self._fitted(), self._threads())

    def remove(self, X: Any, sources: int | Sequence[int]) -> np.ndarray:
        """X without the given sources, such as eye blinks. What lies outside the sources stays."""
        unwanted = _whole_numbers("sources", np.atleast_1d(sources), least=0)
        channels = self._channels(X)
        if self.filters_ is not None:
            return self.filters_.without(channels, unwanted)
        return _batch.without(channels, self._fitted(), unwanted, self._threads())

    def _options(self, samples: int) -> dict[str, Any]:
        count = _is_auto(self.n_sources)
        if isinstance(self.lags, Integral):
            lags = list(range(1, 1 + _whole_number("lags", self.lags, most=min(samples - 1, 1024))))
        else:
            lags = _whole_numbers("lags", self.lags)
        return {
            "sources": 0 if count else _whole_number("n_sources", self.n_sources, others=", 'auto'"),
            "count": count,
            "method": str(self.method),
            "solver": str(self.solver),
            "lags": lags,
            "shape": _whole_numbers("shape", self.shape),
            "blocks": _whole_number("blocks", self.blocks, least=2),
            "groups": None
            if self.groups is None
            else _whole_numbers("groups", None if _is_auto(self.groups) else self.groups),
            "align": bool(self.align),
            "threads": self._threads(),
        }

    def _threads(self) -> int:
        return _whole_number("threads", self.threads, least=0)

    def _fitted(self) -> tuple[np.ndarray, ...]:
        return self.components_, self.mixing_, self.mean_, self.delays_

    def _channels(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "components_")
        return self._promoted(validated(self, X, reset=False, check_finite=False))

    def _promoted(self, values: np.ndarray) -> np.ndarray:
        """Real values made complex for a complex separation, which keeps their precision."""
        if np.iscomplexobj(self.components_):
            return values.astype(np.result_type(values, np.complex64), copy=False)
        return values

    def _more_tags(self) -> dict[str, Any]:
        return {"preserves_dtype": [np.float64, np.float32]}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"


def _whole_number(name: str, value: Any, least: int = 1, most: int = _LARGEST, others: str = "") -> int:
    """`value` once checked, or 0, which the library reads as "choose", for None."""
    if value is None:
        return 0
    if not isinstance(value, Integral) or isinstance(value, bool) or not least <= int(value) <= most:
        reach = f"from {least}" if most == _LARGEST else f"from {least} to {most}"
        raise ValueError(f"{name} is {value!r}, but must be None{others} or a whole number {reach}")
    return int(value)


def _whole_numbers(name: str, values: Any, least: int = 1) -> list[int]:
    if values is None:
        return []
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and (array.dtype.kind not in "iu" or array.min() < least)):
        raise ValueError(f"{name} is {values!r}, but must list whole numbers from {least}")
    return array.tolist()
