#pragma once

#include "separation/estimation/estimator.h"

namespace gr::sparsefusion {

/// With a source on every axis, no axis shows the noise. The estimator must then do without its
/// level, which misleads it where the noise is strong, and may take a weak Gaussian source's
/// spectrum for the noise's. But sources that do not fill the band leave the noise bare among the
/// eigenvalues of the space-time covariance (Pisarenko 1973).
///
/// If those end in a flat floor, this replaces `found`, the solution of `rows`, by one that knows
/// it.
void solve_above_white_floor(const matrix_view<std::complex<float>>& rows,
                             const moments<std::complex<float>>& measured,
                             estimator<std::complex<float>>& estimate,
                             components<std::complex<double>>& found);

} // namespace gr::sparsefusion
