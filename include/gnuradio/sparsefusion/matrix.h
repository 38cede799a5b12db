#pragma once

#include <Eigen/Core>

#include <complex>

namespace gr::sparsefusion {

/// Matrices are row-major, as NumPy's are. They ask for no alignment, so that a program built
/// for another instruction set than the library's can own them.
template <class T>
using matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor | Eigen::DontAlign>;

template <class T>
using column = Eigen::Matrix<T, Eigen::Dynamic, 1, Eigen::DontAlign>;

/// Read-only rows that the caller owns: a matrix, a block of one, or an Eigen::Map.
template <class T>
using matrix_view = Eigen::Ref<const matrix<T>, 0, Eigen::OuterStride<>>;

} // namespace gr::sparsefusion
