id: sparsefusion_separator
label: Separator
category: '[Sparse Fusion]'
flags: [python]

parameters:
- id: type
  label: Type
  dtype: enum
  options: [complex, float]
  option_labels: [Complex, Float]
  option_attributes:
    suffix: [cc, ff]
  hide: part
- id: channels
  label: Channels
  dtype: int
  default: '4'
- id: sources
  label: Sources (0 = auto)
  dtype: int
  default: '0'
- id: method
  label: Method
  category: Advanced
  dtype: enum
  default: auto
  options: [auto, amuse, sobi, fobi, jade, nonstationary, sparse]
  option_labels: [Automatic, AMUSE (spectra at one lag), SOBI (spectra), FOBI (kurtosis), JADE (independence),
    Non-stationary (changing power), Sparse (time and frequency)]
  hide: ${ 'part' if method == 'auto' else 'none' }
- id: window
  label: Window (samples)
  category: Advanced
  dtype: int
  default: '16384'
  hide: ${ 'part' if window == 16384 else 'none' }
- id: align
  label: Align Channels
  category: Advanced
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: ${ 'part' if align else 'none' }
- id: taps
  label: Taps (0 = auto)
  category: Advanced
  dtype: int
  default: '0'
  hide: ${ 'none' if taps else 'part' }
- id: causal
  label: Causal
  category: Advanced
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: ${ 'none' if causal else 'part' }
- id: start
  label: Start From
  category: Advanced
  dtype: raw
  default: None
  hide: part
- id: idle
  label: Idle Outputs
  dtype: enum
  default: zeros
  options: [zeros, noise]
  option_labels: [Zeros, Noise]
  hide: ${ 'part' if idle == 'zeros' else 'none' }
- id: burst_tags
  label: Burst Tags
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: ${ 'none' if burst_tags else 'part' }
- id: array
  label: Array
  category: Bearings
  dtype: string
  default: ''
  hide: ${ 'all' if type == 'float' else 'none' if array else 'part' }
- id: frequency
  label: Frequency (Hz)
  category: Bearings
  dtype: real
  default: '0'
  hide: ${ 'all' if type == 'float' else 'part' }
- id: frozen
  label: Frozen
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: ${ 'none' if frozen else 'part' }

inputs:
- label: ch
  domain: stream
  dtype: ${ type }
  multiplicity: ${ channels }
- domain: message
  id: command
  optional: true

outputs:
- label: src
  domain: stream
  dtype: ${ type }
  multiplicity: ${ sources or channels }
- domain: message
  id: mixing
  optional: true

asserts:
- ${ 1 <= channels <= 256 }
- ${ max(256, 8 * channels) <= window <= 2**26 // channels }
- ${ method != 'jade' or channels <= 64 }
- ${ 0 <= sources <= channels }
- ${ taps >= 0 }
- ${ frequency >= 0 }

templates:
  imports: from gnuradio import sparsefusion
  make: |-
    sparsefusion.separator_${type.suffix}(${channels}, sources=${sources}, method='${method}', window=${window}, align=${align},
        taps=${taps}, causal=${causal}, idle='${idle}', burst_tags=${burst_tags}, array=${array if type == 'complex' else "''"}, frequency=${frequency})
    % if str(start) != 'None':
    self.${id}.start_from(${start})
    % endif
    self.${id}.set_frozen(${frozen})
  callbacks:
  - set_frozen(${frozen})

documentation: |-
  Pulls apart signals that share a frequency, knowing nothing about them. Connect the channels of one coherent receiver, or several sensors. Each output carries one source, at the level at which the channels hear it. N channels separate up to N sources, so filter a wide band down to the signals of interest first.

  Sources: with 0 the block counts them, has an output per channel, and writes zeros to the idle ones. A source keeps its output, and gets it back after a pause.

  Method: what tells the sources apart. Automatic tries spectra, independence and changing power together.

  Window: samples per estimate, and the block's latency. The block follows fading within a window by itself. For slow sensors choose a few seconds' worth.

  Align Channels: finds and removes delays between the channels: up to 4,096 samples for IQ, and 64 for real signals.

  Taps: the length of the filters that undo echoes. 0 chooses, and 1 is one matrix.

  Causal: applies each estimate to the window after it, so that nothing waits. A new source is then missed for a window.

  Start From: an unmixing matrix with a row per output, such as numpy.load("weights.npy").

  Idle Outputs: exact zeros upset FM discriminators, so choose Noise before one.

  Burst Tags: tags "burst", true and false, where a source starts and stops.

  Array: "circle:RADIUS", "line:SPACING" or a geometry file. With it, "mixing" gives each source's azimuth. With a Frequency of 0, the radio's rx_freq tags supply it.

  Frozen: goes on applying the last estimate. It can change while running.

  Sends on "mixing": a dictionary per new estimate, with sample, sources, ports, mixing, unmixing, delays and more: see docs/blocks.md.

  Takes on "command": the symbols freeze, unfreeze and reset, or a pair such as (freeze . true) or (start . a mixing message).

file_format: 1
