"""Blocks that stand in for a radio. Companion offers them, and the household's, as Simulated Antennas."""

import numpy as np
from gnuradio import blocks, gr

from .. import _native
from . import aircraft, band
from .scratch import interleaved_file

MOST_ANTENNAS = 8


def positions_of(array: str, antennas: int) -> np.ndarray | None:
    """`array` is a geometry as the scanner takes it, or empty for the scene's own."""
    if not 1 <= antennas <= MOST_ANTENNAS:
        raise ValueError(f"antennas is {antennas}, but must be from 1 to {MOST_ANTENNAS}")
    return _native.AntennaArray.parse(array, antennas).positions if array else None


class Playback(gr.hier_block2):
    """Plays a column per antenna over and over, at its real speed."""

    def __init__(self, received: np.ndarray, sample_rate: float) -> None:
        size, antennas = gr.sizeof_gr_complex, received.shape[1]
        super().__init__(
            "simulated_antennas", gr.io_signature(0, 0, 0), gr.io_signature(antennas, antennas, size)
        )
        player = blocks.file_source(antennas * size, interleaved_file(received), repeat=True)
        split = blocks.vector_to_streams(size, antennas)
        self.connect(player, blocks.throttle(antennas * size, sample_rate), split)
        for antenna in range(antennas):
            self.connect((split, antenna), (self, antenna))


class simulated_band(Playback):
    """25 emitters around 433.92 MHz, at 2.4 MS/s."""

    def __init__(self, antennas: int = 5, array: str = "") -> None:
        super().__init__(
            band.crowded_band(antennas, positions=positions_of(array, antennas)).received, band.RATE
        )


class simulated_aircraft(Playback):
    """3,000 transponder replies a second at 1090 MHz, at 2.4 MS/s."""

    def __init__(self, antennas: int = 5, array: str = "") -> None:
        super().__init__(
            aircraft.sky(antennas, positions=positions_of(array, antennas)).received, aircraft.RATE
        )
