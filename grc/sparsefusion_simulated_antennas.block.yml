id: sparsefusion_simulated_antennas
label: Simulated Antennas
category: '[Sparse Fusion]'
flags: [python, throttle]

parameters:
- id: antennas
  label: Antennas
  dtype: int
  default: '4'
- id: collide
  label: Devices Send
  dtype: enum
  options: ['True', 'False']
  option_labels: [All at once, In turn]
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate

outputs:
- label: ch
  domain: stream
  dtype: complex
  multiplicity: ${ antennas }

asserts:
- ${ 1 <= antennas <= 8 }
- ${ 32e3 <= sample_rate <= 500e3 }

templates:
  imports: from gnuradio.sparsefusion.simulation import household
  make: household.simulated_antennas(${antennas}, collide=${collide}, sample_rate=${sample_rate})

documentation: |-
  Stands in for a radio, so that you can try the other blocks without one. A doorbell, a thermometer and a power meter send on one frequency, from three directions, to a line of antennas.

  Devices Send: all at once, every 1.5 seconds, or in turn. Pulling apart three at once takes at least three antennas.

  It runs at its sample rate, so the flowgraph needs no Throttle.

file_format: 1
