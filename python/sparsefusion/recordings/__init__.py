"""Recordings in their users' formats, read piece by piece and written back."""

import sys
from pathlib import Path

from .formats import find_recordings, open_recording
from .recording import Annotation, Capture, ReadOptions, Recording

__all__ = ["Annotation", "Capture", "ReadOptions", "Recording", "find_recordings", "open_recording"]

# Installs carry sigmf and edfio, which few systems package. The readers import them when first used.
sys.path.insert(0, str(Path(__file__).parent.parent / "_bundled"))
