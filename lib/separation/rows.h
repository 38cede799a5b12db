#pragma once

#include "support/scalars.h"

#include <gnuradio/sparsefusion/matrix.h>

// Signals held one row per channel, for T = float, double and their complex types. T cannot be
// deduced from a matrix or a block, so name it: covariance<T>(samples.leftCols(n)).
namespace gr::sparsefusion {

/// Rows that the caller owns and a function fills: a matrix, a block of one, or an Eigen::Map.
template <class T>
using matrix_span = Eigen::Ref<matrix<T>, 0, Eigen::OuterStride<>>;

template <class T>
column<wide<T>> row_means(const matrix_view<T>& rows);

/// The mean of left(t) right(t)ᴴ. Here and below, no mean is subtracted.
template <class T>
matrix<wide<T>> cross_covariance(const matrix_view<T>& left, const matrix_view<T>& right);

/// The mean of x(t) x(t)ᴴ.
template <class T>
matrix<wide<T>> covariance(const matrix_view<T>& rows);

/// covariance, with row_means in one more row. Those come almost free.
template <class T>
matrix<wide<T>> covariance_and_means(const matrix_view<T>& rows);

/// The mean of x(t + lag) x(t)ᴴ over the samples that have both, for 0 ≤ lag < rows.cols().
template <class T>
matrix<wide<T>> lagged_covariance(const matrix_view<T>& rows, Eigen::Index lag);

/// out(t) = weights · x(t) + offsets. `offsets` may be empty. `out` must not overlap `rows`.
template <class T>
void apply_matrix(const matrix<wide<T>>& weights, const matrix_view<T>& rows, matrix_span<T> out,
                  const column<wide<T>>& offsets = {});

} // namespace gr::sparsefusion
