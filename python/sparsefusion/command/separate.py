"""The separate command."""

import os
from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path

from ..recordings import Recording
from ..recordings.channels import listed
from ..recordings.formats import result_name, split_name
from ..recordings.recording import Array, Samples, numbered
from . import console
from .estimates import Estimate, remix, save_estimates
from .flowgraph import Flowgraph
from .inputs import Input, find_inputs, options_from, wants_report
from .outputs import Destination, require_distinct
from .separation import Separation
from .sources_file import SourcesFile
from .tuning import Tuning
from .workers import Batch

COPIES_IN_A_FIT = 6  # of the recording, in double precision, at the worst moment


def run(arguments: Namespace) -> int:
    inputs = find_inputs(arguments.recordings, arguments)
    job = SeparateJob(
        arguments.output.absolute(),
        options_from(arguments, Separation),
        options_from(arguments, Tuning),
        arguments.remove,
        arguments.split,
        wants_report(arguments, inputs),
        arguments.resume,
        show_progress=len(inputs) == 1,
    )
    require_distinct(inputs, job.result_path)
    batch, sections = Batch(job, inputs, arguments), []
    for source, (summary, section) in batch:
        result = arguments.output / job.result_path(source).relative_to(job.folder)
        print(
            console.printable(f"{source.name}: {summary}, in {result.parent if job.split else result}"),
            flush=True,
        )
        sections.append(section)
    if arguments.report:
        from . import report

        report.write(arguments.report, "Separated sources", sections, batch.failures)
    return batch.status


@dataclass(frozen=True)
class Separated:
    sources: Recording
    estimates: list[Estimate]
    cleaned: Samples | None  # the channels without the sources to remove


@dataclass(frozen=True)
class SeparateJob:
    folder: Path
    separation: Separation
    tuning: Tuning
    remove: tuple[int, ...] = ()
    split: bool = False
    draw: bool = False
    resume: bool = False
    show_progress: bool = False

    def result_path(self, source: Input) -> Path:
        return self.folder / source.subfolder / result_name(source.paths[0], source.options)

    def __call__(self, source: Input) -> tuple[str, str]:
        """Returns a summary, and the report's section."""
        settings = (
            source.paths,
            source.options,
            self.separation,
            self.tuning,
            self.remove,
            self.split,
            self.draw,
        )
        destination = Destination(self.result_path(source), repr(settings))
        if self.resume and not source.is_live and (earlier := destination.finished()):
            return f"{earlier[0]} (from an earlier run)", earlier[1]

        recording = source.open()
        self.separation.require_channels(len(recording.channels))
        with destination.staging(recording.files) as path:
            if _is_fitted_whole(recording) and not self.tuning.band:
                separated = self._fit(recording)
            else:
                separated = self._stream(recording, path.with_name(".sources"))
            self._save(recording, separated, path)
            outcome = self._summarize(recording, separated), self._draw(source.name, recording, separated)
            destination.publish(path, recording.files, outcome)
        return outcome

    def _fit(self, recording: Recording) -> Separated:
        channels = recording.load()
        fit = self.separation.fit(channels)
        self._require_removable(count := len(fit.unmixing))
        sources = _with_sources(recording, Array(fit.sources_of(channels)), count)
        cleaned = Array(fit.without(channels, self.remove)) if self.remove else None
        return Separated(sources, [Estimate(0, fit.mixing, fit.delays)], cleaned)

    def _stream(self, recording: Recording, scratch: Path) -> Separated:
        graph = Flowgraph(recording, self.tuning)
        separator, outputs = self.separation.add_to(graph)
        is_counted = not isinstance(self.separation.sources, int)
        estimates: list[Estimate] = []
        with SourcesFile(scratch, graph.dtype, 1 if is_counted else len(outputs)) as file:
            graph.drain(outputs, file.append)
            graph.listen(
                separator, "mixing", lambda message: estimates.append(Estimate.from_message(message))
            )
            graph.run(self.show_progress)
            samples = file.finish()
        count = samples.encoding.channels
        self._require_removable(count)
        kept = [index for index in range(count) if index not in self.remove]
        cleaned = remix(samples, estimates, kept) if self.remove else None
        return Separated(_with_sources(graph.tuned, samples, count), estimates, cleaned)

    def _require_removable(self, sources: int) -> None:
        if self.remove and max(self.remove) >= sources:
            raise ValueError(
                f"has no source {max(self.remove)} to remove; its sources are 0 to {sources - 1}"
            )

    def _save(self, recording: Recording, separated: Separated, path: Path) -> None:
        result = separated.sources
        if separated.cleaned:
            result = replace(self.tuning.describe(recording), samples=separated.cleaned)
        if self.split:
            stem, suffix = split_name(path.name)
            for index in range(len(result.channels)):
                result.write(result.pick([index]), path.with_name(f"{stem}.{index}{suffix}"))
        else:
            result.write(result, path)
        table = path.with_name(f"{path.name.removesuffix('.sigmf-meta')}.mixing.csv")
        save_estimates(separated.estimates, recording.channels, len(separated.sources.channels), table)

    def _draw(self, name: str, recording: Recording, separated: Separated) -> str:
        if not self.draw:
            return ""
        from .report import separation_section

        return separation_section(name, recording, separated.sources, self.tuning)

    def _summarize(self, recording: Recording, separated: Separated) -> str:
        channels, sources = len(recording.channels), len(separated.sources.channels)
        if self.remove:
            return f"{channels} channels without {len(self.remove)} of {sources} sources"
        if not any(estimate.mixing.any() for estimate in separated.estimates):
            return f"no source above the noise of {channels} channels, so only zeros"
        aside = f" (not {listed(recording.set_aside, 4)})" if recording.set_aside else ""
        return f"{console.counted(sources, 'source')} from {channels} channels{aside}"


def _with_sources(recording: Recording, samples: Samples, count: int) -> Recording:
    return recording.with_channels(samples, numbered(count, "source"))


def _is_fitted_whole(recording: Recording) -> bool:
    if recording.is_complex:
        return False
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return 8 * COPIES_IN_A_FIT * recording.length * len(recording.channels) <= memory
