"""Recordings in their users' formats, read piece by piece and written back."""

from .formats import find_recordings, open_recording
from .recording import Annotation, Capture, ReadOptions, Recording

__all__ = ["Annotation", "Capture", "ReadOptions", "Recording", "find_recordings", "open_recording"]
