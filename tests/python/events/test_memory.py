"""The scanner's memory while emitters come and go. bench_hour.py runs the same for an hour."""

import ctypes
from itertools import islice

from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation import passers_by


class Heap(ctypes.Structure):
    """glibc's mallinfo2."""

    _fields_ = (("counts", ctypes.c_size_t * 10),)


def bytes_in_use():
    describe = ctypes.CDLL(None).mallinfo2
    describe.restype = Heap
    counts = describe().counts
    return counts[4] + counts[7]  # in mappings of their own, and in the heap


def test_memory_stays_flat():
    scanner = sparsefusion.BandScanner(passers_by.RATE, 5, signals=True)
    stream, held, heard = passers_by.seconds(emitters_per_second=10), [], []
    for _ in range(2):
        heard.append(sum(len(scanner.feed(second)) for second in islice(stream, 30)))
        held.append(bytes_in_use())
    assert min(heard) > 500
    assert held[1] - held[0] < 500_000
