#pragma once

#include "separation/rows.h"

// No real array mixes by exactly one matrix. Multipath and unlike filters put filtered copies of a
// source on further axes, so that it comes out as several components. Components that predict one
// another through filters are therefore one source. This is for IQ only: real sensors' sources,
// such as a heart's three dimensions, may be dependent and wanted.
namespace gr::sparsefusion {

/// Whether the bases that best diagonalize the `lagged` covariances of whitened rows all leave
/// crosstalk, by the caller's test.
bool no_basis_serves(
    const std::vector<matrix<std::complex<double>>>& lagged,
    const std::function<bool(const matrix<std::complex<double>>&)>& leaves_crosstalk);

/// Whether these whitened rows, strongest first, hold filtered copies of one signal. Their lagged
/// covariances are then not jointly diagonalizable, as those of independent sources always are.
bool holds_echoes(const matrix_view<std::complex<float>>& whitened);

/// A beam on `axes` for each source, a row each, that gathers its paths. Call it only if the axes
/// hold echoes. `noise` is the most that white noise on the channels can put on each.
///
/// The rows of `components` read the axes at unit power, strongest first. One is an echo if the
/// sources before it predict most of what sets it apart from noise: Geweke's (1982) linear
/// dependence. The filters are fitted to every other frame and tried on the rest, so that chance
/// predicts nothing, however short a burst is. No filter predicts a receiver's distortion, so a
/// component as faint as that must also be unlike it.
matrix<std::complex<double>> source_beams(const matrix_view<std::complex<float>>& axes,
                                          const column<double>& noise,
                                          const matrix<std::complex<double>>& components);

} // namespace gr::sparsefusion
