"""Separates IQ with the separator block, window by window, in constant memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pmt

from ..recordings import Recording
from ..recordings.recording import Samples
from .estimates import Estimate, EstimateLog, remix
from .flowgraph import Flowgraph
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
    block, outputs = settings.add_to(graph)
    is_counted = not isinstance(settings.sources, int)
    with SourcesFile(scratch, graph.dtype, 1 if is_counted else len(outputs)) as file:
        graph.drain(outputs, file.append)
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
    count = samples.encoding.channels
    kept = [index for index in range(count) if index not in remove]
    return Streamed(remix(samples, list(log), kept) if remove else samples, count, failure)
