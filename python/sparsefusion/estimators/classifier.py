"""The multi-task SOMP classifier, for scikit-learn."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted

from .._native import Classifier, Model, series_model
from .labels import restore_classes, store_classes, unknown_label_for
from .series import padded_series
from .validation import validated

Array = np.ndarray


@dataclass(frozen=True)
class Explanation:
    """Why each event got its label. Classes are in the order of `classes_`."""

    labels: Array
    """(events,): as `predict` gives them."""
    scores: Array
    """(events,): from 0 to 1; under 0.5 for an event that is unlike every class."""
    examples: Array
    """(events, sparsity): the training rows chosen, in order; -1 after an early stop."""
    residuals: Array
    """(events, classes): the share of the event that each class leaves unexplained."""
    view_residuals: Array
    """(events, classes, views): the same per view, unweighted; NaN for a missing view."""


class _Examples:
    """A model that is fitted when it is first asked, so that a run of partial fits costs one fit."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.sample_weights: list[float] = model.example_weights
        self.class_weight: Any = None  # "balanced", or by the labels' texts
        self._classifier: Classifier | None = None

    def learn(self, features: Array, labels: list[str], groups: list[str] | str, weights: Array) -> None:
        self.model.learn(features, labels, groups)
        self.sample_weights += weights.tolist()
        self._classifier = None

    def classifier(self) -> Classifier:
        if self._classifier is None:
            if self.model.settings is None:
                self.model.example_weights = self._weights()
            self._classifier = Classifier(self.model)
            self.model.settings = self._classifier.settings
        return self._classifier

    def _weights(self) -> list[float]:
        if self.class_weight is None:
            return self.sample_weights
        labels = self.model.example_labels
        if self.class_weight == "balanced":
            return (compute_sample_weight("balanced", labels) * self.sample_weights).tolist()
        pairs = zip(labels, self.sample_weights, strict=True)
        return [self.class_weight.get(label, 1) * weight for label, weight in pairs]

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_classifier": None}


class SompClassifier(ClassifierMixin, BaseEstimator):
    """Names events that were seen in several views, from as few as one example per class.

    The views of an event are explained together by a few training examples, and the class whose
    examples leave the least residual wins. X has the views side by side, or the shape (events,
    views, features), and may be complex. A view that holds a NaN counts as missing.

    Parameters
    ----------
    view_sizes : the columns in each view. None: one view, or the second axis of a 3-D X.
    series : X holds raw series: (events, sensors, time), or a list of arrays (sensors, time) of any
        lengths. A sensor with a NaN is dead. The four settings that follow then do not apply.
    sparsity : the most examples that explain one event.
    kernel : "gaussian" compares views by distance, "linear" by angle, and "mean" by the mean
        distance to all of a class's examples, which suits noisy features and needs no pursuit.
    weights : one per view.
    standardize : whether to centre and scale each feature first.
        Each of these four is chosen from the examples when it is None or "auto".
    class_weight : "balanced" makes all classes equally likely beforehand; or a weight per label.
    strangers : whether `predict` gives `unknown_label_` to an event that is unlike every class.
    unknown_label : that label. None: "unknown" among texts, and -1 (or lower, if taken) among numbers.
    threads : for predictions, which do not depend on it. 0 takes every core.

    Attributes
    ----------
    classes_, unknown_label_, view_sizes_, n_features_in_, feature_names_in_
    sparsity_, kernel_, weights_, standardize_ : as given or chosen.
    threshold_ : the unexplained share of an event at which its score is 0.5.
    """

    def __init__(
        self,
        view_sizes: Sequence[int] | None = None,
        *,
        series: bool = False,
        sparsity: int | str | None = None,
        kernel: str | None = None,
        weights: Sequence[float] | str | None = None,
        standardize: bool | str | None = None,
        class_weight: dict[Any, float] | str | None = None,
        strangers: bool = False,
        unknown_label: Any = None,
        threads: int = 1,
    ) -> None:
        self.view_sizes = view_sizes
        self.series = series
        self.sparsity = sparsity
        self.kernel = kernel
        self.weights = weights
        self.standardize = standardize
        self.class_weight = class_weight
        self.strangers = strangers
        self.unknown_label = unknown_label
        self.threads = threads

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> "SompClassifier":
        """Learns the examples. Those with one value in `groups`, such as a recording, are near copies."""
        self.__dict__.pop("classes_", None)
        self.partial_fit(X, y, groups=groups, sample_weight=sample_weight)
        named = set(self.class_weight) if isinstance(self.class_weight, dict) else set()
        if (strays := named - set(self.classes_)) and not named >= set(self.classes_):  # a slip, not a fold
            raise ValueError(f"class_weight names {strays}, which y does not hold")
        self._examples.classifier()
        return self

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> "SompClassifier":
        """Adds examples, of known classes or new ones. `classes` may name some that are yet to come."""
        first = not self.__sklearn_is_fitted__()
        if y is None:
            raise ValueError("SompClassifier requires y to be passed, but the target y is None")
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        features, view_sizes = self._features(X, first)
        check_consistent_length(features, labels, groups)

        named = [
            np.asarray(known) for known in (None if first else self.classes_, classes) if known is not None
        ]
        unique_labels(labels, *named)  # refuses a mix of texts and numbers
        all_classes = np.unique(np.concatenate([*named, labels]))
        # A class keeps its text even when a later batch turns integers into floats.
        texts = dict(zip(all_classes, all_classes.astype(str), strict=True)) | ({} if first else self._texts)
        examples = _Examples(self._empty_model(view_sizes, features)) if first else self._examples
        kept, weights = self._weighed(labels, sample_weight)
        group_names = "" if groups is None else column_or_1d(groups).astype(str)[kept].tolist()
        examples.learn(features[kept], [texts[label] for label in labels[kept]], group_names, weights[kept])
        examples.class_weight = self.class_weight
        if isinstance(self.class_weight, dict):
            examples.class_weight = {text: self.class_weight.get(label, 1) for label, text in texts.items()}
        self._examples: _Examples = examples
        self._texts: dict[Any, str] = texts
        self.classes_: Array = all_classes
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The class of each event."""
        verdicts = self._classify(X, per_view=False)
        return self._labels(verdicts)

    def predict_proba(self, X: ArrayLike) -> Array:
        """Each class's probability, calibrated on held-out examples. It takes no account of strangers."""
        verdicts = self._classify(X, per_view=False, probabilities=True)
        return self._by_class(verdicts.probabilities, absent=0)

    def decision_function(self, X: ArrayLike) -> Array:
        """The share of each event that each class explains. For two classes, the second's lead."""
        explained = 1 - self._by_class(self._classify(X, per_view=False).residuals)
        return explained[:, 1] - explained[:, 0] if len(self.classes_) == 2 else explained

    def explain(self, X: ArrayLike) -> Explanation:
        """The verdicts, with the examples chosen and the residual per class and view."""
        verdicts = self._classify(X, per_view=True)
        residuals = map(self._by_class, (verdicts.residuals, verdicts.view_residuals))
        return Explanation(self._labels(verdicts), verdicts.scores, verdicts.support, *residuals)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that the blocks and the command also read."""
        model = self._fitted().model
        notes = model.notes | store_classes(self.classes_, [self._texts[label] for label in self.classes_])
        if self.unknown_label is not None:
            notes["unknown_label"] = [json.dumps(np.asarray(self.unknown_label).item())]
        if hasattr(self, "feature_names_in_"):
            notes["feature_names"] = self.feature_names_in_.tolist()
        model.notes = notes
        model.options.strangers = bool(self.strangers)
        model.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "SompClassifier":
        """Reads a model file, whichever interface wrote it."""
        model = Model.load(path)
        options, notes = model.options, model.notes
        loaded = cls(
            None if model.is_series else model.view_sizes,
            series=model.is_series,
            sparsity=options.sparsity,
            kernel=options.kernel,
            weights=options.weights or None,
            standardize=options.standardize,
            strangers=options.strangers,
            unknown_label=json.loads("".join(notes.get("unknown_label", ["null"]))),
        )
        if len(model) == 0:
            raise ValueError(f"the model {path} holds no examples")
        classes, texts = restore_classes(model.labels, notes)
        loaded._examples = _Examples(model)
        loaded._texts = dict(zip(classes, texts, strict=True))
        loaded.classes_ = np.sort(classes)
        loaded.n_features_in_ = len(model.view_sizes) if model.is_series else sum(model.view_sizes)
        if "feature_names" in notes:
            loaded.feature_names_in_ = np.array(notes["feature_names"], object)
        return loaded

    view_sizes_ = property(lambda self: self._examples.model.view_sizes)
    sparsity_ = property(lambda self: self._fitted().settings.sparsity)
    kernel_ = property(lambda self: self._fitted().settings.kernel)
    weights_ = property(lambda self: np.array(self._fitted().settings.weights))
    standardize_ = property(lambda self: self._fitted().settings.standardize)
    threshold_ = property(lambda self: self._fitted().settings.threshold)

    @property
    def unknown_label_(self) -> Any:
        return unknown_label_for(self.classes_) if self.unknown_label is None else self.unknown_label

    def _fitted(self) -> Classifier:
        check_is_fitted(self)
        return self._examples.classifier()

    def _weighed(self, labels: Array, sample_weight: ArrayLike | None) -> tuple[Any, Array]:
        """The rows that have any weight, and all the rows' own weights."""
        weights = np.ones(len(labels)) if sample_weight is None else np.asarray(sample_weight, float)
        weights = np.full(len(labels), weights) if weights.ndim == 0 else weights
        if weights.shape != labels.shape or not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError(
                f"sample_weight must hold a finite weight from 0 for each of the {len(labels)} rows"
            )
        kept = weights > 0
        if isinstance(self.class_weight, dict):
            kept &= np.array([self.class_weight.get(label, 1) != 0 for label in labels])
        elif self.class_weight not in (None, "balanced"):
            raise ValueError(f"class_weight is {self.class_weight!r}; it must be 'balanced', a dict or None")
        if not kept.any():
            raise ValueError("every row's weight is zero")
        return slice(None) if kept.all() else kept, weights

    def _empty_model(self, view_sizes: list[int], features: Array) -> Model:
        model = (
            series_model(len(view_sizes), view_sizes[0])
            if self.series
            else Model(view_sizes, np.iscomplexobj(features))
        )
        for name, allowed in _CHOSEN.items():
            value = getattr(self, name)
            if value is None or (isinstance(value, str) and value == "auto"):
                continue
            try:
                setattr(model.options, name, value)
            except TypeError:
                raise ValueError(f"{name} is {value!r}; it must be {allowed}, or None") from None
        model.check()
        return model

    def _features(self, X: Any, first: bool) -> tuple[Array, list[int]]:
        """Checked rows with the views side by side, and the views' sizes."""
        if self.series if first else self._examples.model.is_series:
            if first and self.view_sizes is not None:
                raise ValueError("view_sizes does not apply to series; give X as (events, sensors, time)")
            series = padded_series(X, None if first else self.n_features_in_)
            self.n_features_in_: int = series.shape[1]
            return series.reshape(len(series), -1), [series.shape[2]] * series.shape[1]
        sizes = self.view_sizes if first else self._examples.model.view_sizes
        sizes = None if sizes is None else _view_sizes(sizes)
        if len(shape := X.shape if hasattr(X, "shape") else np.asarray(X).shape) == 3:
            if sizes not in (None, [shape[2]] * shape[1]):
                raise ValueError(f"X has {shape[1]} views of {shape[2]}, but the views' sizes are {sizes}")
            X, sizes = np.reshape(X, (shape[0], shape[1] * shape[2])), [shape[2]] * shape[1]
        features = validated(self, X, reset=first, allow_nan=sizes is not None and len(sizes) > 1)
        sizes = sizes or [features.shape[1]]
        if sum(sizes) != features.shape[1]:
            raise ValueError(f"view_sizes add up to {sum(sizes)}, but X has {features.shape[1]} features")
        if (missing := np.isnan(features)).any():
            lost = np.logical_or.reduceat(missing, np.cumsum([0, *sizes[:-1]]), axis=1).all(axis=1)
            if lost.any():
                raise ValueError(f"row {lost.argmax()} of X holds a NaN in every view; it needs a whole one")
        return features, sizes

    def _classify(self, X: ArrayLike, per_view: bool, probabilities: bool = False) -> Any:
        classifier = self._fitted()
        return classifier.classify(self._features(X, first=False)[0], self.threads, per_view, probabilities)

    def _by_class(self, residuals: Array, absent: float | None = None) -> Array:
        """From the model's order to that of `classes_`. A class with no examples comes last of all."""
        column = {text: index for index, text in enumerate(self._fitted().labels)}
        columns = np.array([column.get(self._texts[label], -1) for label in self.classes_])
        ordered = residuals[:, columns]
        if (columns < 0).any():
            ordered[:, columns < 0] = np.nanmax(residuals, initial=1) + 1 if absent is None else absent
        return ordered

    def _labels(self, verdicts: Any) -> Array:
        labels = self.classes_[self._by_class(verdicts.residuals).argmin(axis=1)]
        if not self.strangers:
            return labels
        unknown = np.asarray(self.unknown_label_)
        alike = (labels.dtype.kind == "U") == (unknown.dtype.kind == "U")
        return np.where(verdicts.scores < 0.5, unknown, labels if alike else labels.astype(object))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def _more_tags(self) -> dict[str, Any]:
        return {"allow_nan": np.asarray(self.view_sizes).size > 1}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._more_tags()["allow_nan"]
        return tags


_CHOSEN = {
    "sparsity": "a whole number from 1",
    "kernel": "'linear', 'gaussian' or 'mean'",
    "weights": "a number per view",
    "standardize": "True or False",
}


def _view_sizes(given: Any) -> list[int]:
    sizes = np.asarray(given)
    if sizes.ndim != 1 or sizes.dtype.kind not in "iu" or (sizes < 1).any():
        raise ValueError(f"view_sizes is {given!r}; it must list each view's columns, from 1 up")
    return sizes.tolist()
