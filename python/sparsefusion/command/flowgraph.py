"""Plays an IQ recording into a flowgraph, and brings samples and messages back out."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gnuradio import gr

from ..recordings import Recording
from ..recordings.recording import CHUNK_VALUES
from . import console, interrupts
from .python_blocks import SAMPLE, Drain, Ending, Listener, Player
from .tuning import Tuning

Port = tuple[Any, int]


def buffer_size(channels: int) -> int:
    """In samples. A block fills half of its buffer at a time."""
    return 2 * max(2048, CHUNK_VALUES // channels)


class Flowgraph:
    """`channels` are the ports that carry the tuned recording, and `tuned` describes them.

    Callbacks run on the scheduler's threads. If one raises, the stream ends and `run` raises it.
    """

    def __init__(self, recording: Recording, tuning: Tuning) -> None:
        gr.logging().set_default_level(gr.log_levels.warn)
        self.top = gr.top_block()
        self.tuned = tuning.describe(recording)
        self.buffer_size = buffer_size(len(recording.channels))
        self._recording = recording
        self._step = tuning.decimation(recording)
        self._ending = Ending()
        self._drains: list[Drain] = []  # the scheduler does not keep Python's blocks alive
        self._listeners: list[Listener] = []

        taps = tuning.taps(recording) if tuning.band else []
        self._player = Player(recording, self.tuned, len(taps) // 2, self._ending)
        self._player.set_min_output_buffer(max(self.buffer_size, 4 * len(taps)))
        self.channels: list[Port] = [(self._player, port) for port in range(len(recording.channels))]
        if taps:
            self.channels = [self._tune(port, taps, tuning.centre) for port in self.channels]

    def connect(self, ports: Sequence[Port], block: Any) -> None:
        for index, port in enumerate(ports):
            self.top.connect(port, (block, index))

    def drain(self, ports: Sequence[Port], receive: Callable[[Sequence[np.ndarray]], None]) -> None:
        """`receive` gets an equal stretch of each port, valid until it returns."""
        self._drains.append(Drain(len(ports), receive, self._ending))
        self.connect(ports, self._drains[-1])

    def listen(self, block: Any, port: str, receive: Callable[[Any], None]) -> None:
        self._listeners.append(Listener(receive, self._ending))
        self.top.msg_connect(block, port, self._listeners[-1], "in")

    def run(self, show_progress: bool = False) -> None:
        """Ctrl-C is the ordinary end of a live stream, and interrupts a file."""
        length = self._recording.samples.length
        if length is None:
            interrupts.end_input_instead()
        # GNU Radio would swallow the KeyboardInterrupt. The player ends the stream instead.
        with interrupts.held(), console.progress(length, "S", show_progress) as self._player.count:
            self.top.run()
        for listener in self._listeners:
            listener.finish()
        if self._ending.error:
            raise self._ending.error
        if not self._player.has_ended:  # the scheduler only logs a block's failure
            raise ValueError("the flowgraph stopped before the end of the recording")

    def _tune(self, port: Port, taps: list[float], centre: float) -> Port:
        from gnuradio import blocks
        from gnuradio.filter import freq_xlating_fir_filter_ccf

        channel = freq_xlating_fir_filter_ccf(self._step, taps, centre, self._recording.rate)
        undelayed = blocks.skiphead(SAMPLE.itemsize, len(taps) // 2 // self._step)
        self.top.connect(port, channel, undelayed)
        return undelayed, 0
