"""The demo command: scans a simulated, crowded band, and checks the result against the truth."""

import json
import time
from argparse import Namespace
from collections.abc import Sequence

from .. import _native
from ..overview.roster import Emitter
from ..recordings import Capture, Recording
from ..recordings.npy import write
from ..recordings.recording import Array, numbered
from ..simulation import air, band
from . import console
from .band_map import BandMap
from .demo_picture import band_picture
from .outputs import replacing
from .scan_table import print_emitters

ANTENNAS, EXAMPLES = 5, 3
BEARING_TOLERANCE = 10  # degrees; echoes from the surroundings move a bearing by a few
NEXT_STEPS = f"""
Scan a recording of your own, from one antenna or from an array:
  {console.PROGRAM} scan capture_433.92M_250k.cu8 --model common
  {console.PROGRAM} scan kraken.sigmf-meta --array circle:0.25 --report band.html"""


def run(arguments: Namespace) -> int:
    print(f"Learning {len(band.KINDS)} kinds of transmitter, from {EXAMPLES} examples each.", flush=True)
    classifier = band.learn(EXAMPLES)
    print(f"Simulating 2.4 MHz of a crowded band, as {ANTENNAS} antennas hear it.\n", flush=True)
    heard = band.crowded_band(ANTENNAS, seed=arguments.seed)

    array, began = _native.AntennaArray(heard.positions), time.perf_counter()
    found = _native.scan(
        heard.received,
        heard.rate,
        classifier,
        frequency=heard.frequency,
        array=array,
        signals=False,
        threads=0,
    )
    took = time.perf_counter() - began
    captures = (Capture(0, heard.frequency),)
    recording = Recording(
        "simulation", Array(heard.received), numbered(ANTENNAS), write, heard.rate, captures
    )
    scanned = BandMap(recording, [json.loads(event.json()) for event in found])

    print_emitters(scanned.emitters)
    print(f"\nScanned {scanned.seconds:g} s of the band in {took:.1f} s.")
    print(_check(scanned.emitters, heard.transmissions))
    with replacing(arguments.output) as path:
        band_picture(scanned, ANTENNAS).savefig(path, dpi=130)
    print(f"Saved the picture {arguments.output}\n{NEXT_STEPS}")
    return 0


def _check(emitters: Sequence[Emitter], truth: Sequence[air.Transmission]) -> str:
    matches = [(sent, emitter) for sent in truth for emitter in emitters if _is_heard_as(sent, emitter)]
    placed = {sent.emitter for sent, _ in matches}
    named = {sent.emitter for sent, emitter in matches if emitter.name == sent.label}
    return (
        f"Of the {len({sent.emitter for sent in truth})} emitters on the air, {len(placed)} were found "
        f"within {BEARING_TOLERANCE}° of their bearing, and {len(named)} were named rightly."
    )


def _is_heard_as(sent: air.Transmission, emitter: Emitter) -> bool:
    event = emitter.latest
    is_then = event["start"] < sent.start + sent.duration and sent.start < emitter.last_heard
    is_there = abs(event["offset"] - sent.offset) < sent.width / 2
    return is_then and is_there and air.degrees_apart(event["azimuth"], sent.azimuth) < BEARING_TOLERANCE
