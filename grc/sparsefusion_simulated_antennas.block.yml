id: sparsefusion_simulated_antennas
label: Simulated Antennas
category: '[Sparse Fusion]'
flags: [python, throttle]

parameters:
- id: scene
  label: Scene
  dtype: enum
  options: [household, band, aircraft]
  option_labels: [Three devices, Crowded band, Aircraft]
- id: antennas
  label: Antennas
  dtype: int
  default: '4'
- id: array
  label: Array
  dtype: string
  default: ''
  hide: ${ 'none' if array else 'part' }
- id: collide
  label: Devices Send
  dtype: enum
  options: ['True', 'False']
  option_labels: [All at once, In turn]
  hide: ${ 'none' if scene == 'household' else 'all' }
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
  hide: ${ 'none' if scene == 'household' else 'all' }

outputs:
- label: ch
  domain: stream
  dtype: complex
  multiplicity: ${ antennas }

asserts:
- ${ 1 <= antennas <= 8 }
- ${ scene != 'household' or 32e3 <= sample_rate <= 500e3 }

templates:
  imports: |-
    from gnuradio.sparsefusion.simulation import household
    from gnuradio.sparsefusion.simulation.antennas import simulated_aircraft, simulated_band
  make: |-
    % if scene == 'household':
    household.simulated_antennas(${antennas}, collide=${collide}, sample_rate=${sample_rate}, array=${array})
    % else:
    simulated_${scene}(${antennas}, array=${array})
    % endif

documentation: |-
  Stands in for a radio, so that you can try the other blocks without one. It runs at a radio's pace, so the flowgraph needs no Throttle.

  Scene:
    Three devices: a doorbell, a thermometer and a power meter on one frequency, at 433.92 MHz. They send all at once, every 1.5 seconds, or in turn. The sample rate is from 32e3 to 500e3.
    Crowded band: 25 emitters around 433.92 MHz, many of which share a frequency. It runs at 2.4 MS/s.
    Aircraft: 3,000 transponder replies a second at 1090 MHz. It runs at 2.4 MS/s.

  Array: where the antennas stand, as for the Scanner: circle:RADIUS or line:SPACING in metres, or a file. Give the Scanner the same. If empty, the three devices get a line and the other scenes a circle, of a size that suits the frequency.

file_format: 1
