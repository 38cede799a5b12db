"""An hour of an array's stream through the scanner, while over 10,000 emitters come and go."""

import time
from collections.abc import Iterator
from itertools import islice

from bench_soak import resident_mib
from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation import passers_by
from measure import table

EMITTERS_PER_SECOND, MINUTES = 3, 10


def rows() -> Iterator[list[object]]:
    array, stream = sparsefusion.AntennaArray(passers_by.POSITIONS), passers_by.seconds(EMITTERS_PER_SECOND)
    scanner = sparsefusion.BandScanner(
        passers_by.RATE, len(array), "", frequency=passers_by.FREQUENCY, array=array, signals=True
    )
    events = 0
    for minute in range(MINUTES, 61, MINUTES):
        start = time.process_time()
        events += sum(len(scanner.feed(second)) for second in islice(stream, 60 * MINUTES))
        emitters = 60 * minute * EMITTERS_PER_SECOND
        counts = (f"{count:,}" for count in (emitters, emitters * passers_by.PACKETS, events))
        yield [minute, *counts, f"{resident_mib():.1f}", time.process_time() - start]


def run() -> None:
    table("An hour", ["Minute", "Emitters", "Packets", "Events", "Memory, MiB", "Processor, s"], rows())
