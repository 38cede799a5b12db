"""The separate command."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..filters import FilterFit
from ..recordings import Recording
from ..recordings.channels import listed
from ..recordings.formats import result_name, split_name
from ..recordings.recording import Samples, numbered
from . import console, interrupts, whole_fit
from .estimates import Estimate, EstimateLog
from .inputs import Input, find_inputs, options_from, wants_report
from .outputs import Destination, new_capture, require_distinct
from .preparation import Preparation, is_biosignal
from .separation import Separation
from .tuning import Tuning
from .workers import Batch


def run(arguments: Namespace) -> int:
    inputs = find_inputs(arguments.recordings, arguments)
    job = SeparateJob(
        arguments.output.absolute(),
        options_from(arguments, Separation),
        options_from(arguments, Preparation),
        options_from(arguments, Tuning),
        arguments.remove,
        arguments.split,
        wants_report(arguments, inputs),
        arguments.resume,
        show_progress=len(inputs) == 1,
    )
    require_distinct(inputs, job.result_path)
    batch, sections, status = Batch(job, inputs, arguments), [], 0
    for source, (path, outcome) in batch:
        result = arguments.output / path.relative_to(job.folder)
        place = result.parent if job.split else result
        print(console.printable(f"{source.name}: {outcome.summary}, in {place}"), flush=True)
        sections.append(outcome.section)
        status |= outcome.is_cut_short
    if arguments.report:
        from . import report

        report.write(arguments.report, "Separated sources", sections, batch.failures)
    return batch.status | status


class Outcome(NamedTuple):
    summary: str
    section: str  # of the report
    is_cut_short: bool = False


class Separated(NamedTuple):
    result: Recording  # the sources, or the channels without those to remove
    sources: int
    outcome: Outcome  # whose summary tells only how it was fitted


@dataclass(frozen=True)
class SeparateJob:
    folder: Path
    separation: Separation
    preparation: Preparation
    tuning: Tuning
    remove: tuple[int, ...] = ()
    split: bool = False
    draw: bool = False
    resume: bool = False
    show_progress: bool = False

    def result_path(self, source: Input) -> Path:
        return self.folder / source.subfolder / result_name(source.paths[0], source.options)

    def __call__(self, source: Input) -> tuple[Path, Outcome]:
        path = self.result_path(source)
        if source.is_live:
            interrupts.end_input_instead()
            recording = self._open(source)
            with new_capture(path.parent, path.name) as (staged, path):
                return path, self._separate(source, recording, staged)

        settings = (
            source.paths,
            source.options,
            replace(self, folder=Path(), resume=False, show_progress=False),
        )
        destination = Destination(path, repr(settings))
        if self.resume and (earlier := destination.finished()):
            return path, Outcome(f"{earlier[0]} (from an earlier run)", earlier[1])
        recording = self._open(source)
        with destination.staging(recording.files) as staged:
            outcome = self._separate(source, recording, staged)
            destination.publish(staged, recording.files, outcome)
        return path, outcome

    def _open(self, source: Input) -> Recording:
        recording = source.open()
        self.separation.require_channels(len(recording.channels))
        self._require_removable(self.separation.fixed_sources or len(recording.channels))
        self.tuning.decimation(recording)
        for remark in self._remarks(source, recording):
            source.note(remark)
        return recording

    def _remarks(self, source: Input, recording: Recording) -> Iterator[str]:
        if source.is_live and self.resume:
            yield "--resume does not apply to a live stream"
        if recording.is_complex:
            given = (name for name, value in vars(self.preparation).items() if value is not None)
            yield from (f"--{name.replace('_', '-')} does not apply to IQ" for name in given)
            return
        if self.separation.window:
            yield "--window does not apply, since real-valued signals are fitted whole"
        if (self.separation.taps or 0) > 1:
            yield from (f"{option} does not apply to filters" for option in self.separation.matrix_options)
        if is_biosignal(recording) and not recording.rate and self.preparation.high_pass is None:
            yield "drift cannot be kept out of the fit without the sample rate; give it with --rate"
        if unmatched := self.preparation.unmatched(recording):
            yield f"--leave-out does not apply to {unmatched}, with which no annotation starts"

    def _separate(self, source: Input, recording: Recording, path: Path) -> Outcome:
        """Writes the result and its mixing table beside `path`."""
        with tempfile.TemporaryFile(dir=path.parent) as scratch:
            log, method = EstimateLog(scratch), self._stream if recording.is_complex else self._fit
            result, sources, outcome = method(source, recording, log, path.with_name(".sources"))
            self._save(result, path)
            table = path.with_name(f"{path.name.removesuffix('.sigmf-meta')}.mixing.csv")
            log.save(recording.channels, sources, table)
        if log.unconverged:
            where = f" in {log.unconverged:,} of {log.count:,} estimates" if recording.is_complex else ""
            source.note(f"the solver did not converge{where}, so some sources may still be mixed")
        if log.unseparated:
            source.note(
                f"some sources could not be told apart in {log.unseparated:,} of {log.count:,} estimates"
            )
        return outcome._replace(summary=self._summarize(recording, sources, log.heard) + outcome.summary)

    def _fit(self, source: Input, recording: Recording, log: EstimateLog, scratch: Path) -> Separated:
        prepared = self.preparation.prepare(recording)
        fit = whole_fit.fit(recording, prepared, self.separation)
        self._require_removable(sources := len(fit.unmixing))
        log.add(Estimate(0, fit.mixing, fit.delays, isinstance(fit, FilterFit) or fit.converged))
        filters = (
            f", by filters of {fit.unmixing_filters.shape[-1]:,} taps" if isinstance(fit, FilterFit) else ""
        )
        result = self._result(
            recording, whole_fit.apply(fit, self.remove, recording, prepared, scratch), sources
        )
        section = ""
        if self.draw:
            from .separation_report import cards_section

            section = cards_section(source.name, recording, prepared, fit, self.remove)
        return Separated(result, sources, Outcome(filters + prepared.summary(recording), section))

    def _stream(self, source: Input, recording: Recording, log: EstimateLog, scratch: Path) -> Separated:
        from .streamed_fit import stream

        samples, sources, failure = stream(
            recording, self.tuning, self.separation, self.remove, log, scratch, self.show_progress
        )
        if failure:
            source.note(f"the capture ends early: {failure.strerror}")
        try:
            self._require_removable(sources)
        except ValueError as error:
            if not source.is_live:  # which is worth keeping even so
                raise
            source.note(str(error))
        result, section = self._result(self.tuning.describe(recording), samples, sources), ""
        if self.draw:
            from .separation_report import spectrograms_section

            section = spectrograms_section(source.name, recording, result, self.tuning, self.remove)
        return Separated(result, sources, Outcome("", section, failure is not None))

    def _require_removable(self, sources: int) -> None:
        if self.remove and max(self.remove) >= sources:
            found = (
                f"it has at most {console.counted(sources, 'source')}, from 0"
                if sources
                else "none stands above the noise"
            )
            raise ValueError(f"has no source {max(self.remove)} to remove; {found}")

    def _result(self, recording: Recording, samples: Samples, sources: int) -> Recording:
        if self.remove:
            return replace(recording, samples=samples)
        return recording.with_channels(samples, numbered(sources, "source"))

    def _save(self, result: Recording, path: Path) -> None:
        if not self.split:
            result.write(result, path)
            return
        stem, suffix = split_name(path.name)
        for index in range(len(result.channels)):
            result.write(result.pick([index]), path.with_name(f"{stem}.{index}{suffix}"))

    def _summarize(self, recording: Recording, sources: int, heard: int) -> str:
        channels = len(recording.channels)
        aside = f" (not {listed(recording.set_aside, 4)})" if recording.set_aside else ""
        if self.remove:
            removed = sum(number < sources for number in self.remove)
            return f"{channels} channels{aside} without {removed} of {console.counted(sources, 'source')}"
        if not heard:
            return f"no source above the noise of {channels} channels, so only zeros"
        return f"{console.counted(sources, 'source')} from {channels} channels{aside}"
