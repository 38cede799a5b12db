id: sparsefusion_scanner
label: Scanner
category: '[Sparse Fusion]'
flags: [python]

parameters:
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
- id: channels
  label: Channels
  dtype: int
  default: '1'
  hide: part
- id: model
  label: Model File
  dtype: file_open
  default: ''
- id: array
  label: Array
  dtype: string
  default: ''
  hide: ${ 'none' if channels > 1 else 'all' }
- id: frequency
  label: Frequency (Hz)
  dtype: real
  default: '0'
  hide: ${ 'none' if frequency else 'part' }
- id: live
  label: Live
  dtype: bool
  default: 'False'
  options: ['False', 'True']
  option_labels: ['No', 'Yes']
  hide: ${ 'none' if live else 'part' }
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
- id: threads
  label: Threads
  category: Advanced
  dtype: int
  default: '0'
  hide: part

inputs:
- domain: stream
  dtype: complex
  multiplicity: ${ channels }
- domain: message
  id: enrol
  optional: true

outputs:
- domain: message
  id: events
  optional: true
- domain: message
  id: signals
  optional: true

asserts:
- ${ sample_rate > 0 }
- ${ 1 <= channels <= 64 }
- ${ 0 < interval <= 60 }
- ${ 0 <= pause <= interval }
- ${ threads >= 0 }

templates:
  imports: from gnuradio import sparsefusion
  make: |-
    sparsefusion.scanner(
        ${sample_rate}, ${channels}, model=${model}, array=${array} if ${channels} > 1 else '', frequency=${frequency},
        pause=${pause}, interval=${interval}, live=${live}, threads=${threads})
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_frequency(${frequency})

documentation: |-
  Finds every transmission in the band, separates those that meet, and gives each an emitter's number, a bearing and a name. Connect one antenna, or all the channels of a coherent radio.

  Model File: from "gr-sparsefusion train", or saved by this block. "common" names the usual modulations. Leave it empty to start with no examples and teach on the air.

  Array: circle:RADIUS or line:SPACING in metres, such as circle:0.2, or a file of positions or from "gr-sparsefusion calibrate". A circle's first antenna is at 0 degrees and the rest follow clockwise; a line runs from left to right. Leave it empty for no bearings.

  Frequency: the centre of this stream. 0 takes it from the radio's rx_freq tags, which are wrong behind a block that shifts the frequency. Bearings need one or the other.

  Live: Yes behind a radio. A scanner that cannot keep up then leaves out the weakest signals and says so, rather than overflow the radio.

  Pause: the silence that ends an event. Repeats that follow sooner belong to it. 0 goes by the bandwidth: 60 ms for a narrow signal.

  Interval: how often a signal that never stops is reported.

  Threads: 0 is one per core. The events are the same with any number.

  Sends on "events": a dictionary per transmission, with id, source (the emitter), label (nil for a stranger), score (0 to 1), start and duration (seconds), offset, bandwidth and frequency (Hz), level and snr (dB), and azimuth, azimuth_error and elevation (degrees). Connect an Event Log.

  Sends on "signals": the same as a PDU, with the transmission's clean samples. Connect an Event Player.

  Takes on "enrol": {label, id} names a recent event, and {label} the latest; {undo: True} takes that back; {save: path} saves the model.

file_format: 1
