#pragma once

#include "separation/rows.h"

// No real array mixes by exactly one matrix. Multipath, unlike filters and distortion leave weak
// echoes of each strong source on further axes. They are no noise, but no sources either, and
// solving for them splits the real sources into pieces. T is float or its complex.
namespace gr::sparsefusion {

/// Whether these whitened rows, strongest first, hold filtered copies of one signal. Their lagged
/// covariances are then not jointly diagonalizable, as those of independent sources always are.
template <class T>
bool holds_echoes(const matrix_view<T>& whitened);

/// The largest correlation, of either sign, between the power of `one` such row and that of one
/// of `others`. Independent signals have none.
template <class T>
double envelope_coupling(const matrix_view<T>& one, const matrix_view<T>& others);

} // namespace gr::sparsefusion
