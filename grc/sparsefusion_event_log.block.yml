id: sparsefusion_event_log
label: Event Log
category: '[Sparse Fusion]'
flags: [python]

parameters:
- id: path
  label: File
  dtype: file_save
  default: events.csv

inputs:
- domain: message
  id: events

templates:
  imports: from gnuradio import sparsefusion
  make: sparsefusion.event_log(${path})

documentation: |-
  Writes a line for each of a Scanner's "events" as it comes, with the fields of "gr-sparsefusion scan".

  File: CSV if its name ends in .csv, or else JSON lines. An earlier log is added to, and any other file is refused.

file_format: 1
