"""The labelled stretches of a recording: all of it under its folder's name, or its annotations."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from ..recordings import Annotation, Recording
from . import console
from .events import UNKNOWN
from .inputs import Input
from .labels import storable


@dataclass(frozen=True)
class Stretch:
    label: str
    first: int
    end: int
    band: tuple[float, float] | None = None
    marked: tuple[int, int] | None = None  # the annotation's own samples, counted from `first`


def labelled_stretches(source: Input, recording: Recording, margin: int = 0) -> Iterator[Stretch]:
    """An annotation is widened by `margin` samples, but not into another."""
    if source.subfolder.parts:
        yield Stretch(storable(source.subfolder.parts[0]), 0, recording.length)
        return
    notes = [note for note in recording.annotations if note.label and not _marks_a_stranger(note)]
    if not notes:
        raise ValueError("has no label: put it in FOLDER/<label>/, or give it annotations with core:label")
    seams = [*(capture.sample for capture in recording.captures), recording.length]
    starts = sorted([recording.length, *(note.sample for note in notes)])
    ends = sorted([0, *(note.sample + (note.count or 1) for note in notes)])
    for note in notes:
        if note.sample >= recording.length:
            raise ValueError(
                f"the annotation {note.label!r} starts at sample {note.sample}, after the data ends"
            )
        # As SigMF has it, an annotation with no length lasts to the end of its capture.
        end = note.sample + note.count if note.count else seams[bisect_right(seams, note.sample)]
        first = max(note.sample - margin, ends[bisect_right(ends, note.sample) - 1])
        last = min(end + margin, starts[bisect_left(starts, min(end, recording.length))])
        marked = (note.sample - first, end - first) if note.count else None
        yield Stretch(note.label or "", first, last, note.band, marked)


def group_of(source: Input) -> str:
    """Saving a model drops the folders."""
    return storable(str(source.paths[0].resolve()))


def _marks_a_stranger(note: Annotation) -> bool:
    return note.label == UNKNOWN and note.fields.get("core:generator") == console.PROGRAM
