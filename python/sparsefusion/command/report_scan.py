"""A scanned recording's part of the report: a waterfall, a compass and a table of emitters."""

import base64
import io
from collections.abc import Sequence

from matplotlib.image import imsave

from ..overview import look
from ..overview.roster import Event, details, name_of
from ..recordings import Recording
from . import report
from .band_map import BandMap

LETTER_WIDTH, TAG_HEIGHT = 0.0074, 0.027  # as shares of the waterfall, with which the tags grow


def scan_section(name: str, recording: Recording, events: Sequence[Event]) -> str:
    band = BandMap(recording, events)
    picture = io.BytesIO()
    imsave(picture, look.SHADES[band.shades], format="jpeg", pil_kwargs={"quality": 88})
    body = report.macros().scan(
        band,
        picture=base64.b64encode(picture.getvalue()).decode(),
        # Small boxes lie over large ones, so that each can be pointed at.
        boxes=sorted(band.boxes, key=lambda box: -box.place.width * box.place.height),
        tags=band.tags(LETTER_WIDTH, TAG_HEIGHT),
        describe=_describe,
    )
    return report.section(name, recording, body)


def _describe(event: Event) -> list[object]:
    return [name_of(event["label"], event["kind"]), [("source", str(event["source"])), *details(event)]]
