"""A pager transmitter (ITU-R M.584) at 48 kS/s, and a receiver that ends in multimon-ng."""

import re
import subprocess

import numpy as np
from scipy import signal

RATE, BAUD, DEVIATION = 48_000, 1200, 4500
SYNC, IDLE, GENERATOR = 0x7CD215D8, 0x7A89C197, 0x769


def codeword(data):
    """21 bits, their BCH(31, 21) check bits and even parity."""
    rest = data << 10
    for shift in range(20, -1, -1):
        if rest >> (shift + 10) & 1:
            rest ^= GENERATOR << shift
    word = data << 10 | rest
    return word << 1 | word.bit_count() & 1


def page(number):
    """A preamble and one batch that calls address 8 * number with twenty digits."""
    digits = int(f"{number % 10:04b}"[::-1] * 5, 2)
    words = [SYNC, codeword(number << 2), *[codeword(1 << 20 | digits)] * 4, *[IDLE] * 11]
    bits = np.array([1, 0] * 288 + [int(bit) for word in words for bit in f"{word:032b}"])
    return np.exp(2j * np.pi * DEVIATION / RATE * np.cumsum(np.repeat(1 - 2 * bits, RATE // BAUD)))


def decode(samples):
    """The numbers of the pages that arrive whole."""
    narrow = signal.lfilter(signal.firwin(31, 7000, fs=RATE), 1, samples)
    audio = signal.resample_poly(np.angle(narrow[1:] * narrow[:-1].conj()), 147, 320)
    audio = signal.lfilter(signal.firwin(25, 1200, fs=22050), 1, audio)
    command = ["multimon-ng", "-q", "-t", "raw", "-a", "POCSAG1200", "-f", "numeric", "-"]
    raw = (8000 * audio).astype("<i2").tobytes()
    text = subprocess.run(command, input=raw, capture_output=True, check=True).stdout.decode()
    pages = [
        (int(address) // 8, digits)
        for address, digits in re.findall(r"Address: +(\d+).*Numeric: (\S+)", text)
    ]
    return {number for number, digits in pages if digits == str(number % 10) * 20}
