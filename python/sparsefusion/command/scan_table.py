"""Prints scan's events, and under a table of them a summary per emitter."""

import json
import sys
from collections.abc import Callable, Sequence

from .. import _native
from ..overview.roster import UNKNOWN, Emitter, Event, Roster, azimuth_text, frequency_text, name_of
from . import console
from .events import Column, printer

FIELDS = ("file", *_native.ScanEvent.FIELDS, "signal")
MOST_EMITTERS = 10_000  # are remembered
MOST_SUMMARY_ROWS = 100


class EventPrinter:
    """Takes events as lines of JSON, which is how jobs send and keep them."""

    def __init__(self, style: str | None, labels: Sequence[str], has_many_files: bool) -> None:
        self._style = style
        self._labels = labels
        self._has_many_files = has_many_files
        self._print_row: Callable[[Event], object] | None = None
        self._rosters: dict[str, Roster] = {}
        if style == "csv":
            self._print_row = printer(style, FIELDS, ())

    def __call__(self, lines: Sequence[str]) -> None:
        console.clear_bars()
        if self._style == "json":
            sys.stdout.writelines(f"{line}\n" for line in lines)
        else:
            for event in map(json.loads, lines):
                self._print_row = self._print_row or printer(None, FIELDS, self._columns(event))
                self._print_row(event)
                if not self._style:
                    self._rosters.setdefault(event["file"], Roster(MOST_EMITTERS)).add(event)
        sys.stdout.flush()

    def _columns(self, first: Event) -> list[Column]:
        width = max(len(console.printable(label)) for label in (*self._labels, name_of(None, 999)))
        azimuth = Column("azimuth", ">7", azimuth_text)
        score = Column("score", ">5", lambda event: f"{event['score']:.2f}")
        return [
            Column("source", ">6", lambda event: str(event["source"])),
            Column("start s", ">9", lambda event: f"{event['start']:.4f}"),
            Column("duration ms", ">11", lambda event: f"{1e3 * event['duration']:.2f}"),
            Column("offset kHz", ">10", lambda event: f"{event['offset'] / 1e3:+.1f}"),
            Column("width kHz", ">9", lambda event: f"{event['bandwidth'] / 1e3:.1f}"),
            Column("SNR dB", ">6", lambda event: f"{event['snr']:.0f}"),
            *[azimuth] * (self._has_many_files or first["azimuth"] is not None),
            Column("label", f"<{width}", lambda event: name_of(event["label"], event["kind"])),
            *[score] * bool(self._labels),
            *[Column("file", "", lambda event: event["file"])] * self._has_many_files,
        ]

    def summarize(self) -> None:
        emitters = [emitter for roster in self._rosters.values() for emitter in roster.by_frequency()]
        if not emitters:
            return
        busiest = set(sorted(emitters, key=lambda emitter: -emitter.count)[:MOST_SUMMARY_ROWS])
        total = sum(roster.met for roster in self._rosters.values())
        cut = f", of which the {len(busiest)} heard most often" if total > len(busiest) else ""
        print(f"\n{console.counted(total, 'emitter')}{cut}:")
        print_emitters([emitter for emitter in emitters if emitter in busiest], self._has_many_files)
        if not self._has_many_files and any(emitter.identity[1] is not None for emitter in emitters):
            print(
                f"\nEvents called {UNKNOWN} #N are of one kind. To name it, scan again with "
                "--teach N=NAME --save-model FILE"
            )


def print_emitters(emitters: Sequence[Emitter], with_files: bool = False) -> None:
    """Columns that would be empty are left out."""

    def latest(field: str, layout: str) -> list[str]:
        return ["" if e.latest[field] is None else layout.format(e.latest[field]) for e in emitters]

    columns = [
        ("source", ">", [str(emitter.latest["source"] or "") for emitter in emitters]),
        ("name", "<", [emitter.name for emitter in emitters]),
        ("frequency", ">", [frequency_text(emitter.latest) for emitter in emitters]),
        ("azimuth", ">", [azimuth_text(emitter.latest) for emitter in emitters]),
        ("SNR dB", ">", latest("snr", "{:.0f}")),
        ("baud", ">", latest("symbol_rate", "{:,.0f}")),
        ("events", ">", [f"{emitter.count:,}" for emitter in emitters]),
        ("last heard s", ">", [f"{emitter.last_heard:.3f}" for emitter in emitters]),
        ("file", "<", latest("file", "{}") if with_files else []),
    ]
    filled = [column for column in columns if any(column[2])]
    rows = zip(*([heading, *cells] for heading, _, cells in filled), strict=True)
    console.print_table(list(rows), "".join(side for _, side, _ in filled))
