# Written by scripts/stubs.sh from the bindings.
# ruff: noqa: E501, RUF100
"""
What sparsefusion.filters calls.
"""

import typing
from collections.abc import Sequence

import numpy

def channels_of(arg0: numpy.ndarray[typing.Any, numpy.dtype[typing.Any]], arg1: tuple) -> typing.Any: ...
def fit(
    samples: numpy.ndarray[typing.Any, numpy.dtype[typing.Any]], taps: int, sources: int, sample_rate: float
) -> typing.Any: ...
def sources_of(arg0: numpy.ndarray[typing.Any, numpy.dtype[typing.Any]], arg1: tuple) -> typing.Any: ...
def without(
    arg0: numpy.ndarray[typing.Any, numpy.dtype[typing.Any]], arg1: tuple, arg2: Sequence[int]
) -> typing.Any: ...
