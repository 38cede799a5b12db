"""Taking the blinks out of a drifting EEG: by the command, and through MNE beside MNE's own solvers."""

import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import edfio
import mne
from commands import command
from gnuradio.sparsefusion.mne import fit_ica
from gnuradio.sparsefusion.recordings import open_recording
from gnuradio.sparsefusion.simulation.eeg import RATE, Eeg, simulate
from measure import BUILD, table

NAMES = """Fp1 Fp2 AF3 AF4 F7 F3 Fz F4 F8 FC5 FC1 FC2 FC6 T7 C3 Cz
C4 T8 CP5 CP1 CP2 CP6 P7 P3 Pz P4 P8 PO3 PO4 O1 Oz O2"""
SECONDS = 300


def cleaned_by_the_command(eeg: Eeg, folder: Path, *options: object) -> tuple[float, float]:
    """The microvolts of a blink that are left, and the processor seconds."""
    path, out = folder / "raw.edf", folder / "out"
    leads = zip(NAMES.split(), eeg.leads.T, strict=True)
    edfio.Edf([edfio.EdfSignal(lead, RATE, label=name) for name, lead in leads]).write(path)
    command("separate", path, "-o", out, *options)
    blinks = eeg.blink_source(open_recording([out / path.name]).load())
    seconds = command("separate", path, "-o", out, "--remove", blinks, *options)[0]
    return eeg.blink_left(open_recording([out / path.name]).load()), seconds


def by_drift(folder: Path) -> Iterator[tuple[object, ...]]:
    for drift in 0, 100, 1000:
        eeg = simulate(SECONDS, drift, NAMES.split())
        yield (
            drift,
            *cleaned_by_the_command(eeg, folder),
            cleaned_by_the_command(eeg, folder, "--high-pass", 0)[0],
        )


def by_solver() -> Iterator[tuple[object, ...]]:
    eeg = simulate(SECONDS, 100, NAMES.split())
    raw = mne.io.RawArray(1e-6 * eeg.leads.T, mne.create_info(NAMES.split(), RATE, "eeg"))
    filtered = raw.copy().filter(1, None)
    solvers = {
        "fit_ica": fit_ica,
        "FastICA": mne.preprocessing.ICA(method="fastica", random_state=0).fit,
        "Infomax": mne.preprocessing.ICA(method="infomax", random_state=0).fit,
    }
    for name, fit in solvers.items():
        start = time.process_time()
        ica = fit(filtered)
        seconds = time.process_time() - start
        ica.exclude = [eeg.blink_source(ica.get_sources(raw).get_data().T)]
        yield name, eeg.blink_left(1e6 * ica.apply(raw.copy()).get_data().T), seconds


def run() -> None:
    mne.set_log_level("error")
    scene = f"32 channels of simulated EEG, {SECONDS} s at {RATE} S/s, with blinks of 150 µV"
    with tempfile.TemporaryDirectory(dir=BUILD) as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        header = ("Drift, µV", "Blink left, µV", "Processor s", "Left with --high-pass 0")
        table(f"separate --remove on {scene}", header, by_drift(Path(folder)))
        table(f"MNE {mne.__version__} on the same, high-passed", ("Solver", *header[1:3]), by_solver())
