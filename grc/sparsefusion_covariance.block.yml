id: sparsefusion_covariance
label: Covariance Matrices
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

inputs:
- label: ch
  domain: stream
  dtype: ${ type }
  multiplicity: ${ channels }

outputs:
- domain: message
  id: matrices

asserts:
- ${ 1 <= channels <= 256 }
- ${ max(256, 8 * channels) <= window <= 2**26 // channels }
- ${ method != 'jade' or channels <= 64 }

templates:
  imports: from gnuradio import sparsefusion
  make: sparsefusion.covariance_${type.suffix}(${channels}, method='${method}', window=${window})

documentation: |-
  The first half of a Separator, for building your own: measures each window of the channels. Connect it to a Joint Diagonalizer.

  Method: what tells the sources apart. Automatic tries spectra, independence and changing power together.

  Window: samples per message.

  Sends on "matrices": a dictionary per window, with sample, samples, sources (as counted), method, mean, covariance, and the matrices that the method would diagonalize.

file_format: 1
