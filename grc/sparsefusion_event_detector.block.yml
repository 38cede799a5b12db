id: sparsefusion_event_detector
label: Event Detector
category: '[Sparse Fusion]'
flags: [python]

parameters:
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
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

outputs:
- domain: message
  id: events
  optional: true

asserts:
- ${ sample_rate > 0 }
- ${ 0 < interval <= 60 }
- ${ 0 <= pause <= interval }

templates:
  imports: from gnuradio import sparsefusion
  make: sparsefusion.event_detector(${sample_rate}, pause=${pause}, interval=${interval}, frequency=${frequency})
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_frequency(${frequency})

documentation: |-
  Finds transmissions anywhere in the band, with no threshold to set, and cuts each one out.

  Frequency: the centre of this stream. 0 takes it from the radio's rx_freq tags, which are wrong behind a block that shifts the frequency.

  Pause: the silence that ends an event. Repeats that follow sooner belong to it. 0 goes by the bandwidth: 60 ms for a narrow signal.

  Interval: how often a signal that never stops is reported.

  Sends on "events": a PDU per transmission, tuned to its centre, filtered and decimated. Its metadata has id, sample, start and duration (seconds), offset and bandwidth (Hz), level, snr and noise (dB), continuous (true for a piece of something longer), and the PDU's own sample_rate and passband (Hz). With a radio's rx_time and rx_freq tags it also has time and frequency.

  Add a "label" to a PDU's metadata and send it to a Signal Classifier's "enrol" port to teach it.

file_format: 1
