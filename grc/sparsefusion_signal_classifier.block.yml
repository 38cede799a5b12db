id: sparsefusion_signal_classifier
label: Signal Classifier
category: '[Sparse Fusion]'
flags: [python]

parameters:
- id: model
  label: Model File
  dtype: file_open
  default: ''
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
- id: num_inputs
  label: Inputs
  dtype: int
  default: '1'
  hide: part
- id: frequency
  label: Frequency (Hz)
  dtype: real
  default: '0'
  hide: ${ 'none' if frequency else 'part' }
- id: pause
  label: Pause (s)
  category: Advanced
  dtype: real
  default: '0'
  hide: ${ 'part' if pause == 0 else 'none' }
- id: interval
  label: Interval (s)
  category: Advanced
  dtype: real
  default: '1.0'
  hide: ${ 'part' if interval == 1 else 'none' }

inputs:
- domain: stream
  dtype: complex
  multiplicity: ${ num_inputs }
- domain: message
  id: enrol
  optional: true

outputs:
- domain: message
  id: events
  optional: true

asserts:
- ${ sample_rate > 0 }
- ${ 0 < interval <= 60 }
- ${ 0 <= pause <= interval }
- ${ 1 <= num_inputs <= 64 }

templates:
  imports: from gnuradio import sparsefusion
  make: sparsefusion.signal_classifier(${model}, ${sample_rate}, inputs=${num_inputs}, pause=${pause}, interval=${interval}, frequency=${frequency})
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_frequency(${frequency})

documentation: |-
  Finds transmissions anywhere in the band and names each from a few examples. Connect all the ports of a Separator; for a radio, use a Scanner.

  Model File: from "gr-sparsefusion train", or saved by this block, at any sample rate. Leave it empty to start with no examples and teach on the air, from a Source Panel or by message.

  Frequency: the centre of this stream. 0 takes it from the radio's rx_freq tags, which are wrong behind a block that shifts the frequency.

  Pause: the silence that ends an event. Repeats that follow sooner belong to it. 0 goes by the bandwidth: 60 ms for a narrow signal.

  Interval: how often a signal that never stops is reported.

  Sends on "events" and takes on "enrol" what a Scanner does. An event's source is its input.

file_format: 1
