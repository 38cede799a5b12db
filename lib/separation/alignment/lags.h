#pragma once

#include <gnuradio/sparsefusion/matrix.h>

#include <vector>

// Channels that lost whole blocks of samples, as dongles on one clock do. They are found from the
// peak of each one's cross-correlation with the first live channel (Knapp and Carter 1976).
namespace gr::sparsefusion {

/// The largest lag, in samples, that the separator finds and removes.
constexpr Eigen::Index longest_lag = 4096;

/// Replaces the entries of `lags`, the whole samples by which each channel lags the first, where
/// another lag fits far better than any within `slack` of the present one, or nearer to that than
/// to itself. Returns whether it replaced any. It looks as far as longest_lag, or half the rows. T
/// is float or its complex.
template <class T>
bool improve_lags(const matrix_view<T>& channels, std::vector<Eigen::Index>& lags,
                  Eigen::Index slack);

} // namespace gr::sparsefusion
