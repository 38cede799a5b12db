"""AIS bursts that collide in their slots, through the scanner and into direwolf's decoder."""

import re
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation import ships, transmitters
from scipy import signal

AUDIO_RATE = 48_000


def share_decoded(samples, heard, path, squelch=0.0):
    soundfile.write(path, ships.discriminator(samples, squelch), AUDIO_RATE)
    printed = subprocess.run(["atest", "-B", "AIS", path], capture_output=True).stdout.decode("latin-1")
    # An NMEA sentence holds six bits in each character, and the identity in bits 8 to 37.
    payloads = re.findall(r"!AIVDM,1,1,,A,(.{7})", printed)
    numbers = [int("".join(f"{ord(c) - (48 if c < '`' else 56):06b}" for c in p)[8:38], 2) for p in payloads]
    return np.mean([int(sent.message) in numbers for sent in heard.transmissions])


@pytest.mark.skipif(not shutil.which("atest"), reason="needs direwolf")
@pytest.mark.parametrize("seed", range(4))
def test_bursts_that_collide_in_pairs_are_decoded(tmp_path, seed):
    heard = ships.collisions(slots=100, seed=seed)
    centred = transmitters.tuned(np.random.default_rng(0), heard.received[:, 0], heard.rate, -ships.OFFSET)
    channel = signal.firwin(129, 9e3, fs=heard.rate)
    one_antenna = signal.resample_poly(centred, AUDIO_RATE, heard.rate, window=channel)
    assert 0.05 < share_decoded(one_antenna, heard, tmp_path / "one.wav") < 0.5

    replayer = sparsefusion.Replayer(AUDIO_RATE)
    played = [*map(replayer.play, sparsefusion.scan(heard.received, heard.rate)), replayer.finish()]
    assert share_decoded(np.concatenate(played), heard, tmp_path / "all.wav", squelch=0.2) >= 0.95


@pytest.mark.filterwarnings("error")
def test_two_ships_with_one_preamble_are_not_taken_for_lost_sync():
    heard = ships.collisions(slots=100, seed=16)
    assert len(sparsefusion.scan(heard.received, heard.rate)) == pytest.approx(200, abs=3)
