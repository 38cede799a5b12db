"""The HTML report: one page that needs no other file, and runs no script.

Each job renders its own section, so that the drawing is spread over the workers too.
"""

import base64
import io
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from .. import __version__
from ..recordings import Recording
from ..recordings.recording import numbered
from . import pictures
from .console import printable
from .events import Event
from .flowgraph import Flowgraph, Port
from .info import describe_recording
from .outputs import replacing
from .spectrograms import MOST_STREAMS, SpectrogramTaps
from .tuning import Tuning

PAGE_INCHES = 12.0
MOST_EVENTS_DRAWN = 5000


@cache
def _macros() -> Any:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html.jinja").module


def write(path: Path, title: str, sections: Sequence[str], failures: Sequence[str]) -> None:
    page = _macros().page(title, sections, [printable(failure) for failure in failures], __version__)
    with replacing(path) as staged:
        staged.write_text(page, encoding="utf-8", errors="replace")


def separation_section(name: str, recording: Recording, sources: Recording, tuning: Tuning) -> str:
    if recording.is_complex:
        figures = [
            _spectrograms_of(recording, tuning, tuning.centre),
            _spectrograms_of(sources, Tuning(), tuning.centre),
        ]
    else:
        colours = ([pictures.MUTED], pictures.PALETTE)
        figures = [
            pictures.trace_figure(r, c, PAGE_INCHES / 2)
            for r, c in zip((recording, sources), colours, strict=True)
        ]
    return _section(name, recording, figures, None)


def _spectrograms_of(recording: Recording, tuning: Tuning, centre: float) -> Any:
    graph = Flowgraph(recording.pick(range(min(len(recording.channels), MOST_STREAMS))), tuning)
    taps = SpectrogramTaps(graph, graph.channels, recording.channels)
    graph.run()
    return _figure(taps, centre, PAGE_INCHES / 2)


def _figure(taps: SpectrogramTaps, centre: float, inches: float) -> Any:
    spectrograms = taps.spectrograms()
    return pictures.spectrogram_figure(spectrograms, centre, inches) if spectrograms else None


class ClassificationSection:
    """Taps a classifying flowgraph before it runs."""

    def __init__(self, graph: Flowgraph, sources: Sequence[Port]) -> None:
        self._taps = [SpectrogramTaps(graph, graph.channels, graph.tuned.channels)]
        if sources is not graph.channels:
            self._taps.append(SpectrogramTaps(graph, sources, numbered(len(sources), "source")))

    def render(self, name: str, recording: Recording, events: Sequence[Event], centre: float) -> str:
        figures = [_figure(taps, centre, PAGE_INCHES / len(self._taps)) for taps in self._taps]
        counts = Counter(event.label for event in events)
        known = sorted(label for label in counts if label is not None)
        colours = {label: pictures.PALETTE[n % len(pictures.PALETTE)] for n, label in enumerate(known)}
        duration = recording.length / (recording.rate or 1)
        timeline = {
            "events": events[:MOST_EVENTS_DRAWN],
            "total": len(events),
            "counts": counts.most_common(),
            "colours": colours,
            "duration": duration,
            "ticks": [tick for tick in pictures.round_ticks(duration) if tick < duration],
        }
        return _section(name, recording, figures, timeline)


def _section(name: str, recording: Recording, figures: Sequence[Any], timeline: object) -> str:
    panels = [
        (title, figure and _png(figure))
        for title, figure in zip(("Channels", "Sources"), figures, strict=False)
    ]
    is_cut = recording.is_complex and len(recording.channels) > MOST_STREAMS
    facts = list(describe_recording(recording))
    return str(_macros().section(printable(name), facts, panels, MOST_STREAMS if is_cut else 0, timeline))


def _png(figure: Any) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=130)
    return base64.b64encode(buffer.getvalue()).decode()
