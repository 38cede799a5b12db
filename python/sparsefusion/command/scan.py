"""The scan command."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stdout
from dataclasses import replace
from pathlib import Path

from ..overview.roster import UNKNOWN
from ..recordings.channels import listed
from . import console
from .inputs import Input, find_inputs, options_from, wants_report
from .model_files import require_destination
from .outputs import require_distinct
from .scan_job import Choice, ScanJob, spelling
from .scan_outputs import STANDARD_OUTPUT, replay
from .scan_stream import ModelName
from .scan_table import EventPrinter
from .tuning import Tuning
from .workers import Batch


def run(arguments: Namespace) -> int:
    model = ModelName.given(arguments.model)
    labels = _labels_of(model, arguments.model)
    inputs = find_inputs(arguments.recordings, arguments)
    job = _job(arguments, model, labels, inputs)
    _check_saving(job, arguments, inputs)
    with ExitStack() as stack:
        if arguments.replay:  # one file takes every recording's events, so they run in turn
            arguments.jobs = 1
            job = replace(job, play=stack.enter_context(replay(arguments, inputs)))
        if arguments.replay == STANDARD_OUTPUT:
            stack.enter_context(redirect_stdout(sys.stderr))
        show = EventPrinter(arguments.style, labels, len(inputs) > 1)
        if not arguments.scheduler and 1 in (len(inputs), arguments.jobs):
            job = replace(job, show=show)

        batch, sections = Batch(job, inputs, arguments), []
        for source, outcome in batch:
            show(outcome.lines)
            if not (outcome.found or arguments.style or source.is_live):
                console.note(f"{source.name}: no transmission found")
            sections.append(outcome.section)
        show.summarize()
        if arguments.report:
            from . import report

            report.write(arguments.report, "Transmissions", sections, batch.failures)
        if arguments.replay and not sections:
            raise console.AlreadyReportedError  # and an earlier replay stays
    return batch.status


def _labels_of(model: ModelName, name: str | None) -> list[str]:
    classifier = model.load()
    if not classifier.model.is_radio:
        raise ValueError(f"{name} was learnt from tables, and cannot name radio signals")
    return list(classifier.labels)


def _job(arguments: Namespace, model: ModelName, labels: Sequence[str], inputs: Sequence[Input]) -> ScanJob:
    wanted = tuple(map(spelling, arguments.label))
    if lacking := set(wanted) - {UNKNOWN, *map(spelling, labels)}:
        known = f"the model has {listed(labels)}" if labels else "names come from a model: give --model"
        raise ValueError(f"no event can be called {min(lacking)}; {known}")
    array = arguments.array
    return ScanJob(
        model,
        str(Path(array).absolute()) if array and Path(array).is_file() else array,
        arguments.pause,
        Choice(wanted, tuple(arguments.source), options_from(arguments, Tuning)),
        arguments.output and arguments.output.absolute(),
        arguments.save and arguments.save.absolute(),
        wants_report(arguments, inputs),
        tuple(arguments.teach),
        arguments.save_model and arguments.save_model.absolute(),
        resume=arguments.resume,
        threads=(arguments.jobs or 0) if len(inputs) == 1 else 1,
        show_progress=len(inputs) == 1 and not inputs[0].is_live,
    )


def _check_saving(job: ScanJob, arguments: Namespace, inputs: Sequence[Input]) -> None:
    is_saved = job.annotated_folder or job.signals_folder
    if inputs[0].is_live and (job.annotated_folder or job.resume):
        raise ValueError(f"{'--resume' if job.resume else '--annotate'} needs files, not standard input")
    if job.resume and not is_saved:
        raise ValueError("--resume needs --annotate FOLDER or --save FOLDER, where finished work is kept")
    if arguments.replay and (job.resume or arguments.scheduler):
        raise ValueError("--replay writes one stream from start to end, so not with --resume or --scheduler")
    if not arguments.replay and (arguments.replay_rate or arguments.replay_format):
        raise ValueError("--replay-rate and --replay-format need --replay")
    if bool(job.lessons) != bool(job.taught_model):
        raise ValueError("--teach and --save-model go together")
    if job.taught_model:
        require_destination(job.taught_model)
    if job.lessons and len(inputs) > 1:
        raise ValueError("--teach takes one recording, since each numbers its kinds afresh")
    if is_saved and not inputs[0].is_live:
        require_distinct(inputs, job.result_path)
