"""Separates IQ with the separator block, or cleans it with the canceller, in constant memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pmt

from .. import _native
from ..recordings import Recording
from ..recordings.recording import Samples
from .estimates import Estimate, EstimateLog
from .flowgraph import Flowgraph
from .python_blocks import SAMPLE
from .separation import Separation
from .sources_file import SourcesFile
from .tuning import Tuning


class Streamed(NamedTuple):
    samples: Samples  # the sources, or the channels without those to remove
    sources: int
    failure: OSError | None  # what ended a live stream early


def stream(
    recording: Recording,
    tuning: Tuning,
    settings: Separation,
    remove: Sequence[int],
    log: EstimateLog,
    scratch: Path,
    show_progress: bool,
) -> Streamed:
    graph, failure = Flowgraph(recording, tuning), None
    block = _make_block(len(graph.channels), settings, remove)
    block.set_min_output_buffer(graph.buffer_size)
    graph.connect(graph.channels, block)
    known = len(graph.channels) if remove else settings.fixed_sources  # else only the end tells how many
    with SourcesFile(scratch, SAMPLE, known or 1) as file:
        graph.drain([(block, port) for port in range(known or len(graph.channels))], file.append)
        graph.listen(block, "mixing", lambda message: log.add(Estimate.from_fields(pmt.to_python(message))))
        try:
            graph.run(show_progress)
        except OSError as error:
            if recording.samples.length is not None or not file.make_room():
                raise
            failure = error
        samples = file.finish()
    if samples.length == 0:
        raise ValueError("no samples arrived" if recording.samples.length is None else "is too short to tune")
    return Streamed(
        samples, (settings.fixed_sources or log.heard) if remove else samples.encoding.channels, failure
    )


def _make_block(channels: int, settings: Separation, remove: Sequence[int]) -> Any:
    optional = {"window": settings.window, "align": settings.align, "taps": settings.taps}
    given: dict[str, Any] = {name: value for name, value in optional.items() if value is not None}
    if remove:
        return _native.canceller_cc(
            channels, settings.fixed_sources, settings.method, ports=list(remove), **given
        )
    return _native.separator_cc(channels, settings.fixed_sources, settings.method, **given)
