"""Estimators that follow scikit-learn: one row per sample or event."""

from .classifier import Explanation, SompClassifier
from .separation import SourceSeparation

__all__ = ["Explanation", "SompClassifier", "SourceSeparation"]
