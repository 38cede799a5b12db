id: sparsefusion_scanner_panel
label: Scanner Panel
category: '[Sparse Fusion]'
flags: [python, need_qt_gui]

parameters:
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
- id: center_frequency
  label: Center Freq (Hz)
  dtype: real
  default: '0'
  hide: ${ 'none' if center_frequency else 'part' }
- id: history
  label: History (s)
  dtype: real
  default: '4'
  hide: part
- id: gui_hint
  label: GUI Hint
  dtype: gui_hint
  hide: part
- id: update_time
  label: Update Period (s)
  category: Advanced
  dtype: real
  default: '0.1'
  hide: part

inputs:
- domain: stream
  dtype: complex
- domain: message
  id: signals
  optional: true

outputs:
- domain: message
  id: enrol
  optional: true
- domain: message
  id: select
  optional: true

asserts:
- ${ sample_rate > 0 }
- ${ 1 <= history <= 240 }
- ${ 0.01 <= update_time <= 60 }

templates:
  imports: from gnuradio import sparsefusion
  make: |-
    sparsefusion.scanner_panel(${sample_rate}, center_frequency=${center_frequency}, history=${history}, update_time=${update_time})
    ${gui_hint() % ('self.%s.widget' % id)}
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_center_frequency(${center_frequency})
  - set_update_time(${update_time})

documentation: |-
  Shows a Scanner's band in three views: a waterfall with each transmission boxed and named, a compass with each emitter's bearing, and a table of emitters. Click an emitter in any of them to name it, save its samples or play it. The stream never waits for the panel.

  Input: any one of the Scanner's channels, for the waterfall.

  Center Freq: only needed when the Scanner does not know the frequency.

  Takes on "signals": the Scanner's signals. Its events will do too, but then no samples can be saved.

  Sends on "enrol": names, undo and save. Connect it to the Scanner's enrol.

  Sends on "select": the emitter to play. Connect it to an Event Player's select.

file_format: 1
