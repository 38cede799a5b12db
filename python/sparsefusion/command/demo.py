"""The demo command: learns four simulated transmitters, then separates and names them as they collide."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pmt

from .. import _native
from ..recordings import Recording
from ..recordings.npy import write
from ..recordings.recording import Array, numbered
from ..simulation.collision import ANTENNAS, RATE, TRANSMITTERS, Collision, collide
from ..simulation.transmitters import Rng, heard
from . import console
from .demo_picture import Panel, before_and_after
from .events import Event
from .flowgraph import Flowgraph
from .outputs import replacing
from .separation import Separation
from .spectrograms import Spectrogram, SpectrogramTaps
from .tuning import Tuning

EXAMPLES = 3
NEXT_STEPS = f"""
Try your own recording, with one channel per coherent antenna:
  {console.PROGRAM} separate array.sigmf-meta -o sources --report sources.html
Or name devices, from a few recordings of each in examples/<label>/:
  {console.PROGRAM} train examples -o devices.model
  {console.PROGRAM} classify devices.model capture_433.92M_250k.cu8"""


@dataclass(frozen=True)
class Outcome:
    outputs: np.ndarray  # a row per port
    events: list[Event]
    antenna: Spectrogram
    sources: list[Spectrogram]


def run(arguments: Namespace) -> int:
    rng = np.random.default_rng(arguments.seed)
    print(f"Learning {len(TRANSMITTERS)} kinds of transmitter from {EXAMPLES} examples each.", flush=True)
    classifier = _learn(rng)
    print(f"Now all of them send at once, on one frequency, to {ANTENNAS} antennas.\n", flush=True)
    collision = collide(rng)
    outcome = _separate_and_name(collision, classifier)
    panels = list(_judge(collision, outcome))

    header = ("source", "named", "score", "truly", "interference before", "after")
    rows = [
        (p.port, p.label, f"{p.score:.2f}", p.truth, f"{p.before_db:+.0f} dB", f"{p.after_db:+.0f} dB")
        for p in panels
    ]
    console.print_table([header, *rows], "><><>>")
    print(
        "\nInterference is the other transmitters' power over the source's own; before, at its best antenna."
    )
    with replacing(arguments.output) as path:
        before_and_after(outcome.antenna, panels, ANTENNAS).savefig(path, dpi=150)
    print(f"Saved the picture {arguments.output}\n{NEXT_STEPS}")
    return 0


def _learn(rng: Rng) -> Any:
    model = _native.signal_model(RATE)
    for label, transmitter in TRANSMITTERS.items():
        for number in range(EXAMPLES):
            recording = heard(rng, transmitter.send(rng, rng.uniform(0.4, 0.8)), RATE, snr_db=25)
            model.learn(_native.signal_examples(recording, RATE), label, f"{label} {number}")
    return _native.Classifier(model)


def _separate_and_name(collision: Collision, classifier: Any) -> Outcome:
    recording = Recording("simulation", Array(collision.received.T), numbered(ANTENNAS), write, RATE)
    graph = Flowgraph(recording, Tuning())
    _, ports = Separation().add_to(graph)
    namer = _native.signal_classifier(classifier, RATE, len(ports))
    graph.connect(ports, namer)

    events: list[Event] = []
    stretches: list[np.ndarray] = []
    graph.listen(
        namer, "events", lambda message: events.append(Event.from_verdict(pmt.to_python(message), 0))
    )
    graph.drain(ports, lambda outputs: stretches.append(np.array(outputs)))
    antenna = SpectrogramTaps(graph, graph.channels[:1], ["antenna"])
    sources = SpectrogramTaps(graph, ports, numbered(len(ports), "source"))
    graph.run()
    return Outcome(np.hstack(stretches), events, antenna.spectrograms()[0], sources.spectrograms())


def _judge(collision: Collision, outcome: Outcome) -> Iterator[Panel]:
    before = collision.interference_db(collision.received).min(axis=0)
    live = np.flatnonzero(outcome.outputs.any(axis=1))
    after = collision.interference_db(outcome.outputs[live])
    for port, interference, spectrogram in zip(live.tolist(), after, outcome.sources, strict=True):
        truth = interference.argmin()
        label, score = _verdict([event for event in outcome.events if event.source == port])
        yield Panel(
            port, label, score, list(TRANSMITTERS)[truth], before[truth], interference[truth], spectrogram
        )


def _verdict(events: Sequence[Event]) -> tuple[str, float]:
    """That of the port's longest event."""
    longest = max(events, key=lambda event: event.duration, default=None)
    return (longest.name, longest.score) if longest else ("nothing", 0.0)
