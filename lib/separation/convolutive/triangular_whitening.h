#pragma once

#include "separation/convolutive/filters.h"

namespace gr::sparsefusion::convolutive {

/// Ends a fit from within. fit_radio_filters turns it into a result.
struct singular_covariance : std::exception {
};

/// Cholesky's lower triangular L, with L Lᴴ = a covariance, and L⁻¹, which whitens.
struct triangular_whitening {
    /// Throws singular_covariance unless the covariance is positive definite.
    explicit triangular_whitening(const matrix<wide_sample>& covariance);

    matrix<wide_sample> factor, inverse;
};

} // namespace gr::sparsefusion::convolutive
