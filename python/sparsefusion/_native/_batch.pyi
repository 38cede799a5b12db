# Written by scripts/stubs.sh from the bindings.
# ruff: noqa: E501, RUF100
"""
What estimators.SourceSeparation calls.
"""

import typing
from collections.abc import Sequence

import numpy

M = typing.TypeVar("M", bound=int)
N = typing.TypeVar("N", bound=int)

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
@typing.overload
def split_drift(
    channels: numpy.ndarray[tuple[M, N], numpy.dtype[numpy.float64]],
    lengths: Sequence[int],
    cutoff: float,
    are_electrodes: bool,
) -> tuple:
    """
    Takes a row per channel. Returns the part above the cutoff, and whether a fit needs it.
    """

@typing.overload
def split_drift(
    channels: numpy.ndarray[tuple[M, N], numpy.dtype[numpy.float32]],
    lengths: Sequence[int],
    cutoff: float,
    are_electrodes: bool,
) -> tuple:
    """
    Takes a row per channel. Returns the part above the cutoff, and whether a fit needs it.
    """

def without(
    arg0: numpy.ndarray[typing.Any, numpy.dtype[typing.Any]], arg1: tuple, arg2: Sequence[int], arg3: int
) -> typing.Any: ...
