"""The calibrate command: a geometry file from recordings of a transmitter at known bearings."""

from argparse import Namespace
from dataclasses import dataclass
from typing import Any

from .. import _native
from . import console
from .inputs import Input, find_inputs, options_from
from .outputs import replacing
from .scan_job import Choice
from .scan_stream import antenna_array, make_scanner, scan_recording
from .tuning import Tuning
from .workers import Batch

# A second emitter with this share of the strongest one's energy might be the one that was meant.
RIVAL_ENERGY = 0.5


@dataclass(frozen=True)
class Beacon:
    array: Any
    event: Any  # its clearest


def run(arguments: Namespace) -> int:
    azimuths = [azimuth for azimuth, _ in arguments.sightings]
    inputs = [_one_recording(name, arguments) for _, name in arguments.sightings]
    if arguments.output.resolve() in {path.resolve() for source in inputs for path in source.paths}:
        raise ValueError(f"the result would replace the input {arguments.output}; choose another name")
    job = BeaconJob(arguments.array, Choice(tuning=options_from(arguments, Tuning)))
    beacons = [beacon for _, beacon in Batch(job, inputs, arguments)]
    if len(beacons) < len(inputs):
        raise console.AlreadyReportedError

    nominal = beacons[0].array
    sightings = [
        _native.Sighting(azimuth, beacon.event.frequency, beacon.event.response)
        for azimuth, beacon in zip(azimuths, beacons, strict=True)
    ]
    calibrated = nominal.calibrated(sightings)
    with replacing(arguments.output) as path:
        calibrated.save(path)

    rows = [("given", "before", "after", "MHz", "SNR dB", "file")]
    for azimuth, source, event in zip(azimuths, inputs, (beacon.event for beacon in beacons), strict=True):
        before, after = (a.bearing(event.response, event.frequency).azimuth for a in (nominal, calibrated))
        angles = f"{azimuth % 360:.1f}°", f"{before:.1f}°", f"{after:.1f}°"
        rows.append((*angles, f"{event.frequency / 1e6:.3f}", f"{event.snr:.0f}", source.name))
    console.print_table(rows, ">>>>><")
    print(console.printable(f"Saved {arguments.output}, for scan --array: {calibrated.calibration}"))
    return 0


def _one_recording(name: str, arguments: Namespace) -> Input:
    inputs = find_inputs([name], arguments)
    if len(inputs) > 1 or inputs[0].is_live:
        raise ValueError(f"{name}: each bearing takes one recorded file")
    return inputs[0]


@dataclass(frozen=True)
class BeaconJob:
    array: str | None
    choice: Choice

    def __call__(self, source: Input) -> Beacon:
        """The beacon is the emitter with the most energy."""
        recording = source.open()
        self.choice.tuning.decimation(recording)
        if (array := antenna_array(recording, self.array)) is None:
            raise ValueError("does not tell where its antennas stand; give --array, such as circle:0.25")
        energies: dict[int, float] = {}
        clearest: dict[int, Any] = {}
        for _, events in scan_recording(source.name, recording, make_scanner(recording, array=array)):
            for event in self.choice.among(events):
                emitter = event.source
                energies[emitter] = energies.get(emitter, 0) + event.duration * 10 ** (event.level / 10)
                clearest[emitter] = min(
                    event, clearest.get(emitter, event), key=lambda e: e.response_variance
                )
        if not energies:
            raise ValueError("no transmission found")
        best, *others = sorted(energies, key=energies.__getitem__, reverse=True)
        if others and energies[others[0]] > RIVAL_ENERGY * energies[best]:
            offsets = " and ".join(f"{clearest[each].offset / 1e3:+.0f}" for each in (best, others[0]))
            raise ValueError(
                f"holds two emitters of like strength, at {offsets} kHz; choose with --offset and --bandwidth"
            )
        return Beacon(array, clearest[best])
