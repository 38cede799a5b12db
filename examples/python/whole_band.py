"""Five antennas hear 25 emitters. The scanner finds each transmission, with its bearing and its name."""

from gnuradio import sparsefusion
from gnuradio.sparsefusion.simulation import band

heard = band.crowded_band(antennas=5, seconds=0.6)
array = sparsefusion.AntennaArray(heard.positions)

for event in sparsefusion.scan(
    heard.received, heard.rate, band.learn(), frequency=heard.frequency, array=array
):
    place = f"{event.frequency / 1e6:.3f} MHz  {event.azimuth:3.0f}°"
    print(f"{event.start:.2f} s  {place}  source {event.source:<2}  {event.label or 'unknown'}")
