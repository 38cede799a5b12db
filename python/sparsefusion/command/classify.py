"""The classify command."""

import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pmt

from .. import _native
from ..recordings import Recording
from ..recordings.formats import split_name
from . import console
from .events import EVENT_FIELDS, Event, event_columns, printer
from .flowgraph import Flowgraph
from .inputs import Input, find_inputs, options_from, wants_report
from .outputs import Destination, fingerprint, require_distinct
from .separation import Separation
from .tuning import Tuning, require_radio
from .workers import Batch


def run(arguments: Namespace) -> int:
    model = arguments.model.absolute()
    version = repr(fingerprint([model]))
    classifier = load_classifier(model, version)
    if not classifier.model.recipe.name:
        from .classify_tables import classify_tables

        return classify_tables(classifier, arguments)

    inputs = find_inputs(arguments.recordings, arguments)
    job = ClassifyJob(
        model,
        version,
        options_from(arguments, Separation),
        options_from(arguments, Tuning),
        arguments.output and arguments.output.absolute(),
        wants_report(arguments, inputs),
        arguments.resume,
        show_progress=len(inputs) == 1 and not inputs[0].is_live,
    )
    _check_saving(job, inputs)
    print_row = printer(arguments.style, EVENT_FIELDS, event_columns(classifier.labels))

    def show(source: Input, event: Event) -> None:
        print_row({"file": source.name, **vars(event)})
        sys.stdout.flush()

    if inputs[0].is_live:
        job = replace(job, on_event=lambda event: show(inputs[0], event))
    batch, sections = Batch(job, inputs, arguments), []
    for source, (events, section) in batch:
        for event in events:
            show(source, event)
        if not (events or arguments.style or source.is_live):
            console.note(f"{source.name}: no transmission found")
        sections.append(section)
    if arguments.report:
        from . import report

        report.write(arguments.report, "Named transmissions", sections, batch.failures)
    return batch.status


@lru_cache(maxsize=1)
def load_classifier(path: Path, version: str) -> Any:
    """Once per process. `version` tells a cluster's worker that the file has been replaced."""
    return _native.Classifier(_native.Model.load(path))


@dataclass(frozen=True)
class ClassifyJob:
    model: Path
    model_version: str
    separation: Separation
    tuning: Tuning
    folder: Path | None = None  # for annotated recordings
    draw: bool = False
    resume: bool = False
    show_progress: bool = False
    on_event: Callable[[Event], None] | None = None  # takes each event at once, and none is kept

    def result_path(self, source: Input) -> Path:
        assert self.folder
        return self.folder / source.subfolder / f"{split_name(source.paths[0].name)[0]}.sigmf-meta"

    def __call__(self, source: Input) -> tuple[list[Event], str]:
        """Returns the events, and the report's section."""
        if not self.folder:
            return self._classify(source.name, source.open())
        settings = (source.paths, source.options, self.model_version, self.separation, self.tuning, self.draw)
        destination = Destination(self.result_path(source), repr(settings))
        if self.resume and (earlier := destination.finished()):
            return [Event(**fields) for fields in earlier[0]], earlier[1]

        recording = source.open()
        with destination.staging(recording.files) as path:
            events, section = self._classify(source.name, recording)
            _save_annotated(recording, events, path)
            destination.publish(path, recording.files, ([asdict(event) for event in events], section))
        return events, section

    def _classify(self, name: str, recording: Recording) -> tuple[list[Event], str]:
        require_radio(recording)
        graph = Flowgraph(recording, self.tuning)
        is_separated = len(graph.channels) > 1 or self.separation.sources not in (None, "auto", 1)
        sources = self.separation.add_to(graph)[1] if is_separated else graph.channels
        classifier = load_classifier(self.model, self.model_version)
        block = _native.signal_classifier(classifier, require_radio(graph.tuned), len(sources))
        graph.connect(sources, block)

        events: list[Event] = []
        receive = self.on_event or events.append
        graph.listen(
            block, "events", lambda m: receive(Event.from_verdict(pmt.to_python(m), self.tuning.centre))
        )
        if self.draw:
            from .report import ClassificationSection

            section = ClassificationSection(graph, sources)
        graph.run(self.show_progress)
        events.sort(key=lambda event: (event.start, event.source))
        return events, section.render(name, recording, events, self.tuning.centre) if self.draw else ""


def _check_saving(job: ClassifyJob, inputs: list[Input]) -> None:
    if job.folder and inputs[0].is_live:
        raise ValueError("--annotate needs files, not standard input")
    if job.folder:
        require_distinct(inputs, job.result_path)
    elif job.resume:
        raise ValueError("--resume needs --annotate FOLDER, where finished work is kept")


def _save_annotated(recording: Recording, events: list[Event], path: Path) -> None:
    """The user's own annotations stay, and those of an earlier run give way."""
    from ..recordings.sigmf_writer import write

    kept = [note for note in recording.annotations if note.fields.get("core:generator") != console.PROGRAM]
    found = [event.annotation(require_radio(recording)) for event in events]
    write(replace(recording, annotations=(*kept, *found)), path)
