id: sparsefusion_event_player
label: Event Player
category: '[Sparse Fusion]'
flags: [python]

parameters:
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: '250e3'
- id: label
  label: Label
  dtype: string
  default: ''
- id: source
  label: Source
  dtype: int
  default: '-1'
  hide: ${ 'part' if source < 0 else 'none' }

inputs:
- domain: message
  id: signals
- domain: message
  id: select
  optional: true

outputs:
- domain: stream
  dtype: complex

asserts:
- ${ 1e3 <= sample_rate <= 1e8 }

templates:
  imports: from gnuradio import sparsefusion
  make: sparsefusion.event_player(${sample_rate}, label=${label}, source=${source})
  callbacks:
  - set_label(${label})
  - set_source(${source})

documentation: |-
  Plays a Scanner's "signals" one after another as one stream, for a decoder. Each is centred, levelled and resampled, with quiet gaps between. While there are no events, nothing comes out.

  Sample Rate: the decoder's, such as 250e3 for rtl_433 or 2.4e6 for dump1090.

  Label: plays only events of this name. "unknown" plays strangers, and an empty one plays all.

  Source: plays only the emitter of this number. -1 plays all.

  Takes on "select": {label}, {source}, both, or {} for all. A Scanner Panel sends these.

file_format: 1
