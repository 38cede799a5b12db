"""A scanned recording, laid out for the report and the demo's picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..overview import look
from ..overview.look import Rectangle
from ..overview.roster import Emitter, Event, Roster
from ..recordings import Recording
from .console import printable
from .spectrograms import spectrograms_of
from .tuning import Tuning, require_radio

BINS = 1024
MOST_BOXES = 5000
LEAST_BOX = 0.011  # so that a brief or narrow event shows inside its box
FAINTEST_BOX = 0.08
MOST_TAGS = 150  # more would hide the waterfall
SPOKE_DEGREES = 6.5  # that a name takes on the compass
WHOLE = Rectangle(0, 0, 1, 1)


@dataclass(frozen=True)
class Box:
    event: Event
    emitter: Emitter
    place: Rectangle


class BandMap:
    """Places are shares of the waterfall, in which frequency runs across and time runs down."""

    def __init__(self, recording: Recording, events: Sequence[Event]) -> None:
        self.rate = require_radio(recording)
        self.seconds = recording.length / self.rate
        centres = {capture.frequency for capture in recording.segments}
        self.centre = centres.pop() if len(centres) == 1 else None

        roster = Roster(MOST_BOXES)
        boxes = [Box(event, roster.add(event), self._place(event)) for event in events]
        self.emitters = roster.by_frequency()
        self.events = len(events)
        self.boxes = sorted(boxes, key=lambda box: -box.event["snr"])[:MOST_BOXES]

        self.shades, self.shaded_share = np.zeros((1, 1), np.uint8), 1.0
        for spectrogram in spectrograms_of(recording.pick([0]), Tuning(), BINS):
            levels = 10 * np.log10(spectrogram.power.T + 1e-30)
            self.shades = look.shade_numbers(levels, look.noise_floor(levels[levels > -299]))
            self.shaded_share = spectrogram.duration / self.seconds

    def _place(self, event: Event) -> Rectangle:
        width = max(event["bandwidth"] / self.rate, LEAST_BOX)
        top, height = event["start"] / self.seconds, event["duration"] / self.seconds
        margin = max(LEAST_BOX - height, 0) / 2
        left = 0.5 + event["offset"] / self.rate - width / 2
        return Rectangle(left, top - margin, width, height + 2 * margin)

    def tags(self, letter_width: float, height: float) -> list[tuple[Box, str, Rectangle]]:
        """A name for each emitter, at its first box."""
        firsts = {box.emitter: box for box in sorted(self.boxes, key=lambda box: -box.place.top)}
        named = [
            (box, spoken(box.emitter)) for box in sorted(firsts.values(), key=lambda box: box.place.left)
        ]
        wanted = [(each, each[0].place, letter_width * (len(each[1]) + 1.5)) for each in named[:MOST_TAGS]]
        return [(*each, place) for each, place in look.place_tags(wanted, height, WHOLE)]

    @property
    def box_opacity(self) -> float:
        """Boxes that would cover the waterfall many times over are drawn faintly."""
        layers = sum(box.place.width * box.place.height for box in self.boxes)
        return max(1 / max(layers, 1), FAINTEST_BOX)

    def spokes(self) -> list[tuple[Emitter, float, str, float]]:
        """Each emitter with a bearing, its azimuth, its name if there is room, and that name's angle."""
        placed = [emitter for emitter in self.emitters if emitter.latest["azimuth"] is not None]
        placed.sort(key=lambda emitter: -emitter.latest["snr"])
        azimuths = [emitter.latest["azimuth"] for emitter in placed]
        spokes = zip(placed, azimuths, look.name_angles(azimuths, SPOKE_DEGREES), strict=True)
        return [(e, azimuth, "" if at is None else spoken(e), at or 0) for e, azimuth, at in spokes]

    def frequency_ticks(self) -> list[tuple[float, str]]:
        return look.frequency_ticks(self.centre, self.rate, 8)

    def time_ticks(self) -> list[tuple[float, str]]:
        return [(tick / self.seconds, f"{tick:g} s") for tick in look.round_values(0, self.seconds, 8)]


def spoken(emitter: Emitter) -> str:
    return look.short(printable(emitter.name))
