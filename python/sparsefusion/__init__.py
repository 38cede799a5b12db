"""Blind separation of signals that share a frequency, and naming them from a few examples."""

from ._native import *  # noqa: F403
from ._native import __version__ as __version__
