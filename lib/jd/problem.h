#pragma once

#include "jd/stack.h"
#include <gnuradio/sparsefusion/joint_diagonalization.h>

namespace gr::sparsefusion::jd {

/// A caller's matrices, checked and in the form that the solvers take.
template <class T>
struct problem {
    /// Hermitian parts, times the roots of their weights, over `scale`. None has weight zero.
    stack<T> matrices;
    /// For each of those, its weight and the place of the caller's matrix that it came from.
    column<double> weights;
    std::vector<Index> origins;
    /// Keeps fourth powers of the entries far from overflow and underflow.
    double scale;
    /// Real matrices' weighted antisymmetric parts. No real B can diagonalize them.
    std::vector<matrix<T>> antisymmetric;
};

template <class T>
using matrix_maps = std::vector<Eigen::Map<const matrix<T>>>;

template <class T, class Allocator>
matrix_maps<T> maps_of(const std::vector<matrix<T>, Allocator>& matrices)
{
    matrix_maps<T> maps;
    maps.reserve(matrices.size());
    for (const matrix<T>& one : matrices)
        maps.emplace_back(one.data(), one.rows(), one.cols());
    return maps;
}

/// Throws std::invalid_argument unless the matrices are square, alike and finite, and the weights
/// (which may be empty) suit them.
template <class T>
problem<T> pose(const matrix_maps<T>& matrices, const std::vector<double>& weights);

} // namespace gr::sparsefusion::jd
