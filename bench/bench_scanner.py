"""The scanner's speed through Python and the block, and how promptly the block reads and answers."""

import time
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pmt
from flowgraphs import graph_seconds
from gnuradio import blocks, gr, sparsefusion
from gnuradio.filter import pfb
from gnuradio.sparsefusion.simulation import aircraft, band, transmitters
from measure import table
from scipy import fft

SECONDS = 4  # of each scene, which is played in a loop
PAUSE = 0.06


@dataclass(frozen=True)
class Scene:
    name: str
    received: np.ndarray
    rate: float
    settings: dict[str, Any]

    @property
    def length(self) -> int:
        return round(SECONDS * self.rate)

    def block(self, **more: Any) -> gr.basic_block:
        return sparsefusion.scanner(self.rate, self.received.shape[1], **self.settings, **more)


def narrow_signals(count: int, rate: float = 20e6, seconds: float = 0.5) -> np.ndarray:
    """Steady signals of every kind, about 12 kHz wide and 20 dB above the noise, at one antenna."""
    rng, length, own_rate = np.random.default_rng(0), round(rate * seconds), 80e3
    spectrum = transmitters.noise(rng, length, -40 - 10 * np.log10(length))
    kinds = list(transmitters.CONTINUOUS.values())
    for number, place in enumerate(rng.permutation(np.linspace(-0.45, 0.45, 220))[:count]):
        own = fft.fftshift(fft.fft(kinds[number % len(kinds)](rng, own_rate, seconds), norm="forward"))
        bins = round(place * length) + np.arange(len(own)) - len(own) // 2
        spectrum[bins] += own * 0.1 * np.sqrt(12e3 / rate)
    return fft.ifft(spectrum, norm="forward")[:, None]


def scenes() -> Iterator[Scene]:
    model, heard = band.learn(), band.crowded_band()
    place = {"frequency": heard.frequency, "array": sparsefusion.AntennaArray(heard.positions)}
    yield Scene("The crowded band, 5 x 2.4 MS/s", heard.received, heard.rate, {"model": model, **place})
    noise = transmitters.noise(np.random.default_rng(0), heard.received.size // 2, -30).reshape(-1, 5)
    yield Scene("An empty band, 5 x 2.4 MS/s", noise, heard.rate, {"model": model, **place})
    sky = aircraft.sky(per_second=10_000)
    place = {"frequency": sky.frequency, "array": sparsefusion.AntennaArray(sky.positions)}
    yield Scene("10,000 aircraft replies a second, 5 x 2.4 MS/s", sky.received, sky.rate, place)
    for count in 20, 200:
        yield Scene(f"{count} narrow signals, 20 MS/s", narrow_signals(count), 20e6, {"model": model})


def through_python(scene: Scene, threads: int) -> tuple[float, float, int]:
    """Processor time, time on the clock, and events."""
    scanner = sparsefusion.BandScanner(scene.rate, scene.received.shape[1], **scene.settings, threads=threads)
    start = np.array([time.process_time(), time.perf_counter()])
    count = sum(len(scanner.feed(scene.received)) for _ in range(scene.length // len(scene.received)))
    count += len(scanner.finish())
    return *(np.array([time.process_time(), time.perf_counter()]) - start), count


def through_block(scene: Scene) -> float:
    channels = np.ascontiguousarray(scene.received.T)
    whole = graph_seconds(channels, scene.length, lambda: scene.block(threads=1))
    return whole - graph_seconds(channels, scene.length, None)


def channelizers(scene: Scene) -> float:
    """GNU Radio's polyphase channelizers, which only cut each antenna's band into 12."""
    graph = gr.top_block()
    for samples in scene.received[:120_000].T:
        bank = pfb.channelizer_ccf(12, None, 2.0, 60)
        graph.connect(blocks.vector_source_c(samples, True), blocks.head(8, scene.length // 4), bank)
        for channel in range(12):
            graph.connect((bank, channel), blocks.null_sink(8))
    start = time.process_time()
    graph.run(1 << 16)
    return 4 * (time.process_time() - start)


def verdict_delays(verdicts: gr.basic_block, counts: list[int], times: list[float]) -> Iterator[float]:
    """From the end of each event's pause. At each of the radio's `times`, so many verdicts had come."""
    for number in range(counts[-1]):
        event = verdicts.get_message(number)
        start, duration, is_continuous = (
            pmt.to_python(pmt.dict_ref(event, pmt.intern(key), pmt.PMT_NIL))
            for key in ("start", "duration", "continuous")
        )
        if not is_continuous:
            yield times[bisect_right(counts, number)] - start - duration - (PAUSE if duration > 1e-3 else 0)


def promptness(scene: Scene) -> list[object]:
    """At a radio's pace: the longest time for which input lay unread, and the verdicts' delays, in ms."""
    graph, block = gr.top_block(), scene.block(live=True)
    radios = [blocks.throttle(8, scene.rate) for _ in scene.received.T]
    for port, radio in enumerate(radios):
        graph.connect(blocks.vector_source_c(scene.received[:, port], True), radio, (block, port))
    verdicts, counts, times = blocks.message_debug(), [], []
    graph.msg_connect(block, "events", verdicts, "store")  # Python would not keep up with aircraft replies
    graph.start(round(scene.rate / 1000))
    longest, read, since = 0.0, 0, time.perf_counter()
    while read < scene.length:
        time.sleep(0.001)
        counts.append(verdicts.num_messages())
        times.append(radios[0].nitems_written(0) / scene.rate)
        now, is_waiting = time.perf_counter(), min(radio.nitems_written(0) for radio in radios) > read + 1
        if is_waiting and block.nitems_read(0) == read:
            longest = max(longest, now - since)
        else:
            read, since = block.nitems_read(0), now
    graph.stop()
    graph.wait()
    delays = list(verdict_delays(verdicts, counts, times))
    return [1e3 * longest, *(1e3 * np.percentile(delays, [50, 100]) if delays else ["", ""])]


def row(scene: Scene) -> list[object]:
    processor, clock, events = min(through_python(scene, 1) for _ in range(2))
    two_threads = min(through_python(scene, 2)[1] for _ in range(2))
    speeds = [SECONDS / each for each in (processor, through_block(scene), channelizers(scene))]
    return [scene.name, events // SECONDS, *speeds, clock / two_threads, *promptness(scene)]


def run() -> None:
    speeds = ["Python", "Block", "Channelizers", "Gain from a second core"]
    delays = ["Longest unread, ms", "Median verdict, ms", "Latest verdict, ms"]
    table(
        "The scanner, in multiples of real time on one core",
        ["Work", "Events a second", *speeds, *delays],
        map(row, scenes()),
    )
