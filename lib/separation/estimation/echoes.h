#pragma once

#include "separation/estimation/signature.h"
#include "separation/rows.h"

// No real array mixes by exactly one matrix. Multipath, unlike filters and distortion leave weak
// echoes of each strong source on further axes. They are no noise, but no sources either, and
// solving for them splits the real sources into pieces. T is float or its complex.
namespace gr::sparsefusion {

/// How many of the whitened `rows` come before the echoes. `powers` are their axes', the first
/// `counted` are no noise, and there are said to be `least` sources, or 0.
template <class T>
Eigen::Index axes_above_echoes(const matrix_view<T>& rows, const column<double>& powers,
                               Eigen::Index counted, Eigen::Index least);

/// Whether `row`, found among the echoes of the `strong` rows, is a source of its own.
template <class T>
bool is_source_among_echoes(const matrix_view<T>& row, const signature& signal,
                            const matrix_view<T>& strong);

} // namespace gr::sparsefusion
