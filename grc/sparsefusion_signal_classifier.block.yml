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
- id: pause
  label: Pause (s)
  category: Advanced
  dtype: real
  default: '0.06'
  hide: ${ 'part' if pause == 0.06 else 'none' }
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
- ${ 0 < pause <= interval }
- ${ 1 <= num_inputs <= 64 }

templates:
  imports: from gnuradio import sparsefusion
  make: sparsefusion.signal_classifier(${model}, ${sample_rate}, inputs=${num_inputs}, pause=${pause}, interval=${interval})
  callbacks:
  - set_sample_rate(${sample_rate})

documentation: |-
  Finds transmissions anywhere in the band and names each from a few examples. Connect a radio, or all the ports of a Separator.

  Model File: from "gr-sparsefusion train", or saved by this block, at any sample rate. Leave it empty to start with no examples and teach on the air, from a Source Panel or by message.

  Pause: the silence that ends an event. Repeats that follow sooner belong to it.

  Interval: how often a signal that never stops is reported.

  Sends on "events": a dictionary per transmission, with source (the input), id, label (nil for a stranger), score (0 to 1), sample, start and duration (seconds), offset and bandwidth (Hz) and level (dB). With a radio's rx_time and rx_freq tags it also has time and frequency.

  Takes on "enrol": {label, id} names a recent event, and {label} the latest; an Event Detector's PDU with a label is learnt as it is; {save: path} saves the model.

file_format: 1
