id: sparsefusion_joint_diagonalizer
label: Joint Diagonalizer
category: '[Sparse Fusion]'
flags: [python]

parameters:
- id: sources
  label: Sources (0 = auto)
  dtype: int
  default: '0'
- id: solver
  label: Solver
  category: Advanced
  dtype: enum
  default: auto
  options: [auto, jacobi, gradient, pham, acdc, ffdiag]
  option_labels: [Automatic, Jacobi, Gradient, Pham, ACDC, FFDiag]
  hide: ${ 'part' if solver == 'auto' else 'none' }

inputs:
- domain: message
  id: matrices

outputs:
- domain: message
  id: unmixing

asserts:
- ${ 0 <= sources <= 256 }

templates:
  imports: from gnuradio import sparsefusion
  make: sparsefusion.joint_diagonalizer(sources=${sources}, solver='${solver}')

documentation: |-
  The second half of a Separator, for building your own: finds the matrix that unmixes the channels. Sources keep their row, phase and level from one message to the next.

  Sources: with 0, as many as each message counted.

  Takes on "matrices": the messages of a Covariance Matrices block, real or complex.

  Sends on "unmixing": a square matrix with zero rows for idle outputs. Connect it to "set_A" of a Multiply by Matrix block with as many inputs and outputs as there are channels. That block applies each matrix to later samples than it came from, so for bursts use the Separator, which looks ahead.

file_format: 1
