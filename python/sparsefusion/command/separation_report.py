"""A recording's section of `separate`'s report: spectrograms for IQ, and a card per source for the rest."""

import base64
import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from ..recordings import Recording
from . import source_cards
from .console import printable
from .pictures import spectrogram_figure
from .preparation import Prepared
from .report import section
from .spectrograms import MOST_STREAMS, spectrograms_of
from .tuning import Tuning
from .whole_fit import Fit

PANEL_INCHES = 6.0


@cache
def _macros() -> Any:
    text = Path(__file__).with_suffix(".html.jinja").read_text()
    template = jinja2.Template(text, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return template.make_module(
        {"printable": printable, "base64": lambda png: base64.b64encode(png).decode()}
    )


def spectrograms_section(
    name: str, recording: Recording, result: Recording, tuning: Tuning, removed: Sequence[int]
) -> str:
    def picture(shown: Recording, own: Tuning) -> bytes:
        buffer = io.BytesIO()
        if spectrograms := spectrograms_of(shown, own):
            spectrogram_figure(spectrograms, tuning.centre, PANEL_INCHES).savefig(
                buffer, format="png", dpi=130
            )
        return buffer.getvalue()

    title = f"Without source {', '.join(map(str, removed))}" if removed else "Sources"
    panels = [("Channels", picture(recording, tuning)), (title, picture(result, Tuning()))]
    shown = MOST_STREAMS if len(recording.channels) > MOST_STREAMS else 0
    return section(name, recording, _macros().spectrograms(panels, shown))


def cards_section(
    name: str, recording: Recording, prepared: Prepared, fit: Fit, removed: Sequence[int]
) -> str:
    sheet = source_cards.sheet(recording, prepared, fit, removed)
    return section(name, recording, _macros().cards(sheet, prepared.summary(recording), removed))
