"""One recording's scan, with all that is saved of it. It can run in another process or on another machine."""

import heapq
import json
import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..overview.roster import UNKNOWN
from ..recordings import Recording
from ..recordings.formats import split_name
from . import console
from .inputs import Input
from .model_files import save_model
from .outputs import Destination, fingerprint
from .scan_outputs import SignalFolder, save_annotated
from .scan_stream import ModelName, antenna_array, make_scanner, scan_recording
from .tuning import Tuning

# The scanner reports an event within this time of its start, plus the pause: longer ones come in pieces.
LONGEST_WAIT_S = 3.0


def spelling(label: str | None) -> str:
    return unicodedata.normalize("NFC", UNKNOWN if label is None else label)


@dataclass(frozen=True)
class Choice:
    """Which events are wanted. What is left empty allows all."""

    labels: tuple[str, ...] = ()
    sources: tuple[int, ...] = ()
    tuning: Tuning = field(default_factory=Tuning)

    def among(self, events: list[Any]) -> list[Any]:
        if self.labels:
            events = [event for event in events if spelling(event.label) in self.labels]
        if self.sources:
            events = [event for event in events if event.source in self.sources]
        if band := self.tuning.band:
            events = [event for event in events if band[0] <= event.offset <= band[1]]
        return events


class Outcome(NamedTuple):
    found: int
    lines: list[str]  # the events in JSON, but for those that were printed at once
    section: str  # of the report


@dataclass(frozen=True)
class ScanJob:
    model: ModelName
    array: str | None
    pause: float | None
    choice: Choice
    annotated_folder: Path | None = None
    signals_folder: Path | None = None
    draw: bool = False
    lessons: tuple[tuple[int, str], ...] = ()  # a kind of strangers, and its name
    taught_model: Path | None = None
    # The rest do not change the results, so they are not among a receipt's settings.
    resume: bool = field(default=False, repr=False)
    threads: int = field(default=1, repr=False)
    show_progress: bool = field(default=False, repr=False)
    show: Callable[[Sequence[str]], None] | None = field(default=None, repr=False)  # takes lines at once
    play: Callable[[Sequence[Any]], None] | None = field(default=None, repr=False)

    def result_path(self, source: Input) -> Path:
        """The annotated recording. With only signals to save, a name for their receipt."""
        folder = self.annotated_folder or self.signals_folder
        assert folder
        suffix = "sigmf-meta" if self.annotated_folder else "scan"
        return folder / source.subfolder / f"{_stem(source)}.{suffix}"

    def __call__(self, source: Input) -> Outcome:
        if source.is_live or not (self.annotated_folder or self.signals_folder):
            return self._unshown(self._scan(source, source.open(), keeps_lines=self.draw or not self.show))
        geometry = fingerprint([Path(self.array)] if self.array else [])
        destination = Destination(self.result_path(source), repr((source, self, geometry)))
        if self.resume and (earlier := destination.finished()) and _has_its_signals(Outcome(*earlier)):
            return Outcome(*earlier)

        recording = source.open()
        with destination.staging(recording.files) as path:
            outcome = self._scan(source, recording, keeps_lines=True)
            if self.annotated_folder:
                save_annotated(recording, [json.loads(line) for line in outcome.lines], path)
            destination.publish(path, recording.files, outcome)
        return self._unshown(outcome)

    def _unshown(self, outcome: Outcome) -> Outcome:
        return outcome._replace(lines=[]) if self.show else outcome

    def _scan(self, source: Input, recording: Recording, keeps_lines: bool) -> Outcome:
        count, kept = 0, []
        for lines in filter(None, self._lines(source, recording)):
            count += len(lines)
            if keeps_lines:
                kept += lines
            if self.show:
                self.show(lines)
        if not self.draw:
            return Outcome(count, kept, "")
        from .report_scan import scan_section

        return Outcome(count, kept, scan_section(source.name, recording, list(map(json.loads, kept))))

    def _lines(self, source: Input, recording: Recording) -> Iterator[list[str]]:
        """A file's events come in the order of their starts, and a live stream's as soon as they end."""
        self.choice.tuning.decimation(recording)
        scanner = make_scanner(
            recording,
            model=self.model.load(),
            array=antenna_array(recording, self.array),
            pause=self.pause,
            signals=bool(self.signals_folder or self.play),
            threads=self.threads,
        )
        folder = self.signals_folder and SignalFolder(self.signals_folder / source.subfolder / _stem(source))
        file, wait = (
            json.dumps(source.name),
            -math.inf if source.is_live else LONGEST_WAIT_S + (self.pause or 0),
        )
        waiting: list[tuple[float, int, str]] = []
        for seconds, found in scan_recording(source.name, recording, scanner, self.show_progress):
            events = self.choice.among(found)
            if self.play and events:
                self.play(events)
            for event in events:
                signal = json.dumps(str(folder.save(event))) if folder else "null"
                line = f'{{"file": {file}, {event.json()[1:-1]}, "signal": {signal}}}'
                heapq.heappush(waiting, (event.start, event.id, line))
            yield list(_take(waiting, before=seconds - wait))
        yield list(_take(waiting, before=math.inf))
        if self.taught_model:
            self._teach(scanner, self.taught_model)

    def _teach(self, scanner: Any, path: Path) -> None:
        for kind, label in self.lessons:
            scanner.teach(label, kind=kind)
        save_model(scanner.taught(), path)
        console.note(f"saved {path}, which now knows {', '.join(label for _, label in self.lessons)}")


def _take(waiting: list[tuple[float, int, str]], before: float) -> Iterator[str]:
    while waiting and waiting[0][0] < before:
        yield heapq.heappop(waiting)[-1]


def _stem(source: Input) -> str:
    return "stdin" if source.is_live else split_name(source.paths[0].name)[0]


def _has_its_signals(outcome: Outcome) -> bool:
    signals = (json.loads(line)["signal"] for line in outcome.lines)
    return all(Path(signal).exists() for signal in signals if signal)
