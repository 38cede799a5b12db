"""Overlapping transponder replies are separated, and written one after another for an ADS-B decoder."""

from pathlib import Path

from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation import aircraft

heard = aircraft.sky(antennas=5, seconds=0.1, per_second=3000)
events = sparsefusion.scan(heard.received, heard.rate)

replayer = sparsefusion.Replayer(heard.rate, "cu8")
with Path("sky_2400k.cu8").open("xb") as file:
    file.writelines(replayer.play(event).tobytes() for event in events)
    file.write(replayer.finish().tobytes())

print(f"{len(heard.transmissions)} replies were sent, and {len(events)} found. To decode them:")
print("dump1090 --ifile sky_2400k.cu8")
