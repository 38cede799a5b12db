id: sparsefusion_somp_classifier
label: SOMP Classifier
category: '[Sparse Fusion]'
flags: [python]

parameters:
- id: type
  label: Type
  dtype: enum
  options: [float, complex]
  option_labels: [Float, Complex]
  option_attributes:
    is_complex: [False, True]
  hide: part
- id: model
  label: Model File
  dtype: file_open
  default: ''
- id: view_sizes
  label: View Sizes
  dtype: int_vector
  default: '[16, 16]'
- id: source
  label: Events From
  dtype: enum
  options: [streams, messages]
  option_labels: [Vector streams, Messages]
  hide: part
- id: strangers
  label: Strangers
  category: Advanced
  dtype: enum
  options: ['None', 'True', 'False']
  option_labels: [As the model says, Unknown, Nearest class]
  hide: part

# A port's copies share one length, so each view has a port of its own.
inputs:
- label: view0
  dtype: ${ type }
  vlen: ${ view_sizes[0] if len(view_sizes) > 0 else 1 }
  hide: ${ source != 'streams' or len(view_sizes) <= 0 }
- label: view1
  dtype: ${ type }
  vlen: ${ view_sizes[1] if len(view_sizes) > 1 else 1 }
  hide: ${ source != 'streams' or len(view_sizes) <= 1 }
- label: view2
  dtype: ${ type }
  vlen: ${ view_sizes[2] if len(view_sizes) > 2 else 1 }
  hide: ${ source != 'streams' or len(view_sizes) <= 2 }
- label: view3
  dtype: ${ type }
  vlen: ${ view_sizes[3] if len(view_sizes) > 3 else 1 }
  hide: ${ source != 'streams' or len(view_sizes) <= 3 }
- label: view4
  dtype: ${ type }
  vlen: ${ view_sizes[4] if len(view_sizes) > 4 else 1 }
  hide: ${ source != 'streams' or len(view_sizes) <= 4 }
- label: view5
  dtype: ${ type }
  vlen: ${ view_sizes[5] if len(view_sizes) > 5 else 1 }
  hide: ${ source != 'streams' or len(view_sizes) <= 5 }
- label: view6
  dtype: ${ type }
  vlen: ${ view_sizes[6] if len(view_sizes) > 6 else 1 }
  hide: ${ source != 'streams' or len(view_sizes) <= 6 }
- label: view7
  dtype: ${ type }
  vlen: ${ view_sizes[7] if len(view_sizes) > 7 else 1 }
  hide: ${ source != 'streams' or len(view_sizes) <= 7 }
- label: view8
  dtype: ${ type }
  vlen: ${ view_sizes[8] if len(view_sizes) > 8 else 1 }
  hide: ${ source != 'streams' or len(view_sizes) <= 8 }
- label: view9
  dtype: ${ type }
  vlen: ${ view_sizes[9] if len(view_sizes) > 9 else 1 }
  hide: ${ source != 'streams' or len(view_sizes) <= 9 }
- label: view10
  dtype: ${ type }
  vlen: ${ view_sizes[10] if len(view_sizes) > 10 else 1 }
  hide: ${ source != 'streams' or len(view_sizes) <= 10 }
- label: view11
  dtype: ${ type }
  vlen: ${ view_sizes[11] if len(view_sizes) > 11 else 1 }
  hide: ${ source != 'streams' or len(view_sizes) <= 11 }
- domain: message
  id: views
  optional: true
  hide: ${ source != 'messages' }
- domain: message
  id: enrol
  optional: true

outputs:
- domain: message
  id: events
  optional: true

asserts:
- ${ len(view_sizes) > 0 and min(view_sizes) > 0 }
- ${ source == 'messages' or len(view_sizes) <= 12 }

templates:
  imports: from gnuradio import sparsefusion
  make: sparsefusion.somp_classifier(${model}, ${view_sizes}, is_complex=${type.is_complex}, strangers=${strangers})

documentation: |-
  Names events that several sensors saw, from a few examples. Each sensor gives one vector per event: its view. For IQ signals use the Signal Classifier, which makes its own views.

  Model File: saved by SompClassifier in Python, by "gr-sparsefusion train" on feature tables, or by this block. Leave it empty to start with no examples and teach while it runs.

  View Sizes: each view's length, as in the model. With a model of raw series, a view is one sensor's series, and those in a message may have any length.

  Events From: one vector stream per view (up to 12), or messages on "views". A message is a PDU or its data alone: a vector with the views side by side, or a tuple of views. A view that is nil or holds a NaN is left out, so a dead sensor does not stop the others.

  Strangers: whether an event that is unlike every class (a score under 0.5) is unknown. With no model file it is.

  Sends on "events": a dictionary per event, with id, label (nil for a stranger), score (0 to 1) and examples (those that explained it). It also has sample, the item's number in the stream, or the PDU's own entries.

  Takes on "enrol": {label, id} names a recent event, and {label} the latest; a PDU with a label is learnt as it is; {rename: old, to: new}, {remove: label}, {merge: path} and {undo: True} correct the model; {save: path} saves it.

file_format: 1
