"""What scan writes: each event's samples, the replay for a decoder, and annotated recordings."""

import itertools
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import _native
from ..overview.roster import Event
from ..overview.signal_file import GENERATOR, remarks, save_signal
from ..recordings import Annotation, ReadOptions, Recording
from ..recordings.file_names import tuning_in_name
from ..recordings.raw import format_in_name
from ..recordings.units import format_quantity
from . import console
from .inputs import Input
from .options.scanning import REPLAY_FORMATS
from .outputs import keep_copy, replacing
from .staging import staging
from .tuning import require_radio

STANDARD_OUTPUT = Path("-")
REPLAY_RATE, REPLAY_FORMAT = 250e3, "cu8"  # what rtl_433 assumes


class SignalFolder:
    """Takes one scan's events, as SigMF pairs. It is a new folder, so nothing is ever replaced."""

    def __init__(self, wanted: Path) -> None:
        self._wanted = wanted
        self._folder: Path | None = None

    def save(self, event: Any) -> Path:
        """Returns the metadata's path."""
        self._folder = self._folder or _new_folder(self._wanted)
        meta = self._folder / f"{event.id:06}.sigmf-meta"
        save_signal(meta, event.fields(), event.signal, event.signal_rate)
        return meta


def _new_folder(wanted: Path) -> Path:
    """`wanted`, or if that is taken, the next free of NAME.1, NAME.2 and so on."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    folder, numbers = wanted, itertools.count(1)
    while True:
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
        folder = wanted.with_name(f"{wanted.name}.{next(numbers)}")


def save_annotated(recording: Recording, events: Sequence[Event], path: Path) -> None:
    """The user's own annotations stay, and those of an earlier run give way."""
    from ..recordings.sigmf_writer import write

    kept = [note for note in recording.annotations if note.fields.get("core:generator") != GENERATOR]
    found = [_annotation(event, require_radio(recording)) for event in events]
    write(replace(recording, annotations=(*kept, *found)), path)


def _annotation(event: Event, rate: float) -> Annotation:
    band = (event["offset"] - event["bandwidth"] / 2, event["offset"] + event["bandwidth"] / 2)
    fields = remarks(event)
    if event["azimuth"] is not None:
        names = {"azimuth": "azimuth", "az_error": "azimuth_error", "elevation": "elevation"}
        fields["spatial:signal_bearing"] = {k: event[v] for k, v in names.items() if event[v] is not None}
    first, count = round(event["start"] * rate), max(1, round(event["duration"] * rate))
    return Annotation(first, count, fields.pop("core:label"), band, fields)


@contextmanager
def replay(arguments: Namespace, inputs: Sequence[Input]) -> Iterator[Callable[[Sequence[Any]], None]]:
    """Yields a function that plays events. A file gets its name only when it is whole."""
    path = arguments.replay
    rate, sample_format = _replay_settings(arguments)
    replayer = _native.Replayer(rate, sample_format)
    with ExitStack() as stack:
        if path == STANDARD_OUTPUT:
            if sys.stdout.isatty():
                raise ValueError("--replay - writes raw samples; pipe them into a decoder")
            file = sys.stdout.buffer
        elif path.is_dir():
            raise ValueError(f"{path} is a folder; give the replay's file name, such as all_250k.cu8")
        elif path.is_fifo() or path.is_char_device():
            file = stack.enter_context(path.open("wb"))
        elif path.resolve() in {read.resolve() for source in inputs for read in source.paths}:
            raise ValueError(f"the replay would replace the input {path}; choose another name")
        else:
            staged = stack.enter_context(_captured(path) if inputs[0].is_live else replacing(path))
            file = stack.enter_context(staged.open("wb"))

        def play(events: Sequence[Any]) -> None:
            file.writelines(replayer.play(event).data for event in events)
            file.flush()

        yield play
        file.write(replayer.finish().data)
        file.flush()
    if replayer.narrowed:
        console.note(
            f"the replay's {format_quantity(rate, 'S/s')} cut off part of "
            f"{console.counted(replayer.narrowed, 'event')}; choose a higher rate for those"
        )


@contextmanager
def _captured(final: Path) -> Iterator[Path]:
    """A live stream cannot be made again. So its replay is kept after an error, and replaces no other."""
    with staging(final) as folder:
        staged = folder / final.name
        try:
            yield staged
        finally:
            if staged.exists() and staged.stat().st_size:
                if final.exists():
                    keep_copy(final, "is of another stream")
                staged.replace(final)


def _replay_settings(arguments: Namespace) -> tuple[float, str]:
    """A decoder goes by the file's name, so the options may not contradict it."""
    path, rate, sample_format = arguments.replay, arguments.replay_rate, arguments.replay_format
    named_rate, named_format = tuning_in_name(path, ReadOptions())[0], format_in_name(path)
    for option, given, named in ("rate", rate, named_rate), ("format", sample_format, named_format):
        if given and named and given != named:
            raise ValueError(f"--replay-{option} contradicts the name {path.name}")
    if path.suffix and (sample_format or named_format) not in REPLAY_FORMATS:
        raise ValueError(f"the replay is raw IQ: end {path.name} in .{', .'.join(REPLAY_FORMATS)}")
    return rate or named_rate or REPLAY_RATE, sample_format or named_format or REPLAY_FORMAT
