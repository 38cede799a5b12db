# Written by scripts/stubs.sh from the bindings.
# ruff: noqa: E501, RUF100
"""
What estimators.SourceSeparation calls.
"""

import typing
from collections.abc import Sequence

import numpy

def channels_of(
    arg0: numpy.ndarray[typing.Any, numpy.dtype[typing.Any]], arg1: tuple, arg2: int
) -> typing.Any: ...
def separate(
    samples: numpy.ndarray[typing.Any, numpy.dtype[typing.Any]],
    *,
    sources: int,
    count: bool,
    method: str,
    solver: str,
    lags: Sequence[int],
    shape: Sequence[int],
    blocks: int,
    groups: Sequence[int] | None,
    align: bool,
    threads: int,
) -> typing.Any: ...
def sources_of(
    arg0: numpy.ndarray[typing.Any, numpy.dtype[typing.Any]], arg1: tuple, arg2: int
) -> typing.Any: ...
def without(
    arg0: numpy.ndarray[typing.Any, numpy.dtype[typing.Any]], arg1: tuple, arg2: Sequence[int], arg3: int
) -> typing.Any: ...
