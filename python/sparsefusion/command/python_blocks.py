"""The blocks at a flowgraph's edges, where samples and messages pass to and from Python."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any

import numpy as np
import pmt
from gnuradio import gr

from ..recordings import Capture, Recording
from . import console, interrupts

WORK_DONE = -1
SAMPLE = np.dtype(np.complex64)


class Ending:
    """Why a stream should end early. Stopping the scheduler instead would lose what the blocks hold."""

    def __init__(self) -> None:
        self.error: Exception | None = None

    @property
    def is_due(self) -> bool:
        return interrupts.requested() or self.error is not None

    @contextmanager
    def on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.error = self.error or error


def _clocked(recording: Recording) -> Iterator[Capture]:
    """Blocks know a gap only by its rx_time tag, so a recording with gaps and no clock starts in 1970."""
    first, *later = recording.captures
    if first.time is None and any(capture.lost != 0 for capture in later):
        epoch = datetime.fromtimestamp(0, timezone.utc)
        recording = replace(recording, captures=(replace(first, time=epoch), *later))
    return (replace(start, time=start.time or recording.captures[0].time) for start in recording.segments)


class Player(gr.sync_block):
    """The recording, with a radio's tags on each segment, and then zeros that flush a filter's delay.

    The tags tell of `tuned`, the stream after that filter.
    """

    def __init__(self, recording: Recording, tuned: Recording, delay: int, ending: Ending) -> None:
        super().__init__("recording", None, [SAMPLE] * len(recording.channels))
        self.count: Callable[[int], object] = lambda frames: None
        self.has_ended = False
        self._samples = recording.samples
        self._tuned = tuned
        self._ending = ending
        self._position = 0
        self._zeros_left = delay
        starts = zip(recording.segments, _clocked(tuned), strict=True)
        self._captures = [(given.sample + delay, capture) for given, capture in starts][::-1]

    def work(self, _: object, outputs: Sequence[np.ndarray]) -> int:
        with self._ending.on_error():
            frames = self._read(len(outputs[0]))
            for output, channel in zip(outputs, frames.T, strict=True):
                output[: len(frames)] = channel
            self._position += len(frames)
            while self._captures and self._captures[-1][0] < self._position:
                self._tag(*self._captures.pop())
            return len(frames) or WORK_DONE
        return WORK_DONE

    def _read(self, room: int) -> np.ndarray:
        length = self._samples.length
        while not (self.has_ended or self._ending.is_due):
            count = room if length is None else min(room, length - self._position)
            try:
                frames = self._samples.read(self._position, count)
            except EOFError as end:
                if end.args[0] and not self._ending.is_due:
                    console.note("standard input ended in the middle of a sample, which is left out")
                break
            self.has_ended = self._position + len(frames) == length
            if len(frames):
                self.count(len(frames))
                return frames
        self.has_ended = True
        zeros = min(room, self._zeros_left)
        self._zeros_left -= zeros
        return np.zeros((zeros, len(self._tuned.channels)))

    def _tag(self, sample: int, capture: Capture) -> None:
        values = {"rx_rate": self._tuned.rate, "rx_freq": capture.frequency}
        tags = {key: pmt.from_double(value) for key, value in values.items() if value is not None}
        if capture.time and (seconds := int(capture.time.timestamp())) >= 0:
            fraction = pmt.from_double(capture.time.microsecond / 1e6)
            tags["rx_time"] = pmt.make_tuple(pmt.from_uint64(seconds), fraction)
        for port in range(len(self._tuned.channels)):
            for key, value in tags.items():
                self.add_item_tag(port, sample, pmt.intern(key), value)


class Drain(gr.sync_block):
    def __init__(self, ports: int, receive: Callable[[Sequence[np.ndarray]], None], ending: Ending) -> None:
        super().__init__("drain", [SAMPLE] * ports, None)
        self._receive = receive
        self._ending = ending

    def work(self, inputs: Sequence[np.ndarray], _: object) -> int:
        with self._ending.on_error():
            self._receive(inputs)
        return len(inputs[0])


class Listener(gr.basic_block):
    def __init__(self, receive: Callable[[Any], None], ending: Ending) -> None:
        super().__init__("listener", None, None)
        self._receive = receive
        self._ending = ending
        self._port = pmt.intern("in")
        self.message_port_register_in(self._port)
        self.set_msg_handler(self._port, self.handle)

    def handle(self, message: Any) -> None:
        with self._ending.on_error():
            self._receive(message)

    def finish(self) -> None:
        """Takes the messages that came as the scheduler was ending this block."""
        while self.nmsgs(self._port):
            self.handle(self.delete_head_nowait(self._port))
