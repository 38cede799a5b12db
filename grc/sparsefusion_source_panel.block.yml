id: sparsefusion_source_panel
label: Source Panel
category: '[Sparse Fusion]'
flags: [python, need_qt_gui]

parameters:
- id: type
  label: Type
  dtype: enum
  options: [complex, float]
  option_labels: [Complex, Float]
  option_attributes:
    is_complex: [True, False]
  hide: ${ 'part' if num_inputs else 'all' }
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
  hide: ${ 'none' if num_inputs else 'part' }
- id: num_inputs
  label: Inputs
  dtype: int
  default: '1'
  hide: part
- id: center_frequency
  label: Center Freq (Hz)
  dtype: real
  default: '0'
  hide: ${ 'none' if center_frequency else 'part' }
- id: gui_hint
  label: GUI Hint
  dtype: gui_hint
  hide: part
- id: fft_size
  label: FFT Size
  category: Advanced
  dtype: int
  default: '512'
  options: ['128', '256', '512', '1024', '2048', '4096']
  hide: ${ 'part' if fft_size == 512 else 'none' }
- id: update_time
  label: Update Period (s)
  category: Advanced
  dtype: real
  default: '0.1'
  hide: part

inputs:
- domain: stream
  dtype: ${ type }
  multiplicity: ${ num_inputs or 1 }
  hide: ${ num_inputs == 0 }
- domain: message
  id: events
  optional: true

outputs:
- domain: message
  id: enrol
  optional: true

asserts:
- ${ sample_rate > 0 }
- ${ 0 <= num_inputs <= 64 }
- ${ fft_size in [2**n for n in range(5, 16)] }
- ${ 0.01 <= update_time <= 60 }

templates:
  imports: from gnuradio import sparsefusion
  make: |-
    sparsefusion.source_panel(${sample_rate}, inputs=${num_inputs}, is_complex=${type.is_complex}, center_frequency=${center_frequency}, fft_size=${fft_size}, update_time=${update_time})
    ${gui_hint() % ('self.%s.widget' % id)}
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_center_frequency(${center_frequency})
  - set_update_time(${update_time})

documentation: |-
  Shows each source's spectrum, level and latest label, and lists the recent events. Pick an event and type a name to teach the running classifier; Save Model keeps what it has learnt. The stream never waits for the panel.

  Inputs: the same streams as the Signal Classifier takes, in the same order. With 0 the panel shows only the events, which suits a SOMP Classifier.

  Takes on "events": a classifier's "events".

  Sends on "enrol": {label, id} and {save: path}. Connect it to that classifier's "enrol".

file_format: 1
