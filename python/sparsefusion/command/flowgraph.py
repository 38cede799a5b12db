"""Plays a recording into a flowgraph, and brings samples and messages back out."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pmt
from gnuradio import gr

from ..recordings import Capture, Recording
from ..recordings.recording import CHUNK_VALUES
from . import console
from .tuning import Tuning

Port = tuple[Any, int]
WORK_DONE = -1


class Flowgraph:
    """`channels` are the ports that carry the tuned recording, and `tuned` describes them.

    Callbacks run on the scheduler's threads. If one raises, the stream ends and `run` raises it.
    """

    def __init__(self, recording: Recording, tuning: Tuning) -> None:
        gr.logging().set_default_level(gr.log_levels.warn)
        self.top = gr.top_block()
        self.dtype = np.dtype(np.complex64 if recording.is_complex else np.float32)
        self.tuned = tuning.describe(recording)
        self.buffer_size = 2 * max(
            2048, CHUNK_VALUES // len(recording.channels)
        )  # a block fills half at a time
        self._recording = recording
        self._step = tuning.decimation(recording)
        self._error: BaseException | None = None
        self._is_interrupted = False
        self._python_blocks: list[Any] = []  # the scheduler does not keep them alive

        taps = tuning.taps(recording) if tuning.band else []
        self._player = _Player(self, recording, delay=len(taps) // 2)
        self.channels: list[Port] = [(self._player, port) for port in range(len(recording.channels))]
        if taps:
            self.channels = [self._tune(port, taps, tuning.centre) for port in self.channels]

    @property
    def length(self) -> int:
        return self._recording.length // self._step

    @property
    def is_ending(self) -> bool:
        return self._is_interrupted or self._error is not None

    def connect(self, ports: Sequence[Port], block: Any) -> None:
        for index, port in enumerate(ports):
            self.top.connect(port, (block, index))

    def drain(self, ports: Sequence[Port], receive: Callable[[Sequence[np.ndarray]], None]) -> None:
        """`receive` gets an equal stretch of each port, valid until it returns."""
        self._python_blocks.append(sink := _Drain(self, len(ports), receive))
        self.connect(ports, sink)

    def listen(self, block: Any, port: str, receive: Callable[[Any], None]) -> None:
        self._python_blocks.append(listener := _Listener(self, receive))
        self.top.msg_connect(block, port, listener, "in")

    def run(self, show_progress: bool = False) -> None:
        """Ctrl-C is the ordinary end of a live stream, and interrupts a file."""
        length = self._recording.samples.length
        with console.progress(length, "S", show_progress) as self._player.count, self._ending_on_interrupt():
            self.top.run()
        self.top.disconnect_all()
        self._python_blocks.clear()
        if self._error:
            raise self._error
        if self._is_interrupted and length is not None:
            signal.raise_signal(signal.SIGINT)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._error = self._error or error

    @contextmanager
    def _ending_on_interrupt(self) -> Iterator[None]:
        """Stopping the scheduler would lose what the blocks hold, so the stream is ended instead."""
        if threading.current_thread() is not threading.main_thread():  # a Dask worker's
            yield
            return
        usual = signal.signal(signal.SIGINT, lambda *_: setattr(self, "_is_interrupted", True))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, usual)

    def _tune(self, port: Port, taps: list[float], centre: float) -> Port:
        from gnuradio import blocks
        from gnuradio.filter import freq_xlating_fir_filter_ccf

        channel = freq_xlating_fir_filter_ccf(self._step, taps, centre, self._recording.rate)
        undelayed = blocks.skiphead(self.dtype.itemsize, len(taps) // 2 // self._step)
        self.top.connect(port, channel, undelayed)
        self._player.set_min_output_buffer(max(self.buffer_size, 4 * len(taps)))
        return undelayed, 0


class _Player(gr.sync_block):
    """The recording, with a radio's tags at its captures, and then zeros that flush a filter's delay."""

    def __init__(self, graph: Flowgraph, recording: Recording, delay: int) -> None:
        super().__init__("recording", None, [graph.dtype] * len(recording.channels))
        self.set_min_output_buffer(graph.buffer_size)
        self.count: Callable[[int], object] = lambda frames: None
        self._graph = graph
        self._samples = recording.samples
        self._position = 0
        self._zeros_left = delay
        self._has_ended = False
        captures = zip(recording.captures, graph.tuned.captures, strict=True)
        self._captures = [(given.sample + delay, tuned) for given, tuned in captures][::-1]

    def work(self, _: object, outputs: Sequence[np.ndarray]) -> int:
        with self._graph.guarded():
            frames = self._read(len(outputs[0]))
            if len(frames) == 0:
                return WORK_DONE
            for output, channel in zip(outputs, frames.T, strict=True):
                output[: len(frames)] = channel
            self._position += len(frames)
            while self._captures and self._captures[-1][0] < self._position:
                self._tag(*self._captures.pop(), len(outputs))
            return len(frames)
        return WORK_DONE

    def _read(self, room: int) -> np.ndarray:
        length = self._samples.length
        while not (self._has_ended or self._graph.is_ending or self._position == length):
            try:
                frames = self._samples.read(self._position, min(room, (length or np.inf) - self._position))
            except EOFError as end:
                if end.args[0] and not self._graph.is_ending:
                    console.note("standard input ended in the middle of a sample, which is left out")
                break
            if len(frames):
                self.count(len(frames))
                return frames
        self._has_ended = True
        zeros = min(room, self._zeros_left)
        self._zeros_left -= zeros
        return np.zeros((zeros, len(self._graph.channels)))

    def _tag(self, sample: int, capture: Capture, ports: int) -> None:
        values = {"rx_rate": self._graph.tuned.rate, "rx_freq": capture.frequency}
        tags = {key: pmt.from_double(value) for key, value in values.items() if value is not None}
        if capture.time and (seconds := int(capture.time.timestamp())) >= 0:
            fraction = pmt.from_double(capture.time.microsecond / 1e6)
            tags["rx_time"] = pmt.make_tuple(pmt.from_uint64(seconds), fraction)
        for port in range(ports):
            for key, value in tags.items():
                self.add_item_tag(port, sample, pmt.intern(key), value)


class _Drain(gr.sync_block):
    def __init__(self, graph: Flowgraph, ports: int, receive: Callable[[Sequence[np.ndarray]], None]) -> None:
        super().__init__("drain", [graph.dtype] * ports, None)
        self._graph = graph
        self._receive = receive

    def work(self, inputs: Sequence[np.ndarray], _: object) -> int:
        with self._graph.guarded():
            self._receive(inputs)
        return len(inputs[0])


class _Listener(gr.basic_block):
    def __init__(self, graph: Flowgraph, receive: Callable[[Any], None]) -> None:
        super().__init__("listener", None, None)
        self._graph = graph
        self._receive = receive
        self.message_port_register_in(pmt.intern("in"))
        self.set_msg_handler(pmt.intern("in"), self.handle)

    def handle(self, message: Any) -> None:
        with self._graph.guarded():
            self._receive(message)
