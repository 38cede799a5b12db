#pragma once

#include "separation/convolutive/filters.h"

namespace gr::sparsefusion::convolutive {

/// Cholesky's lower triangular L, with L Lᴴ = a covariance, and L⁻¹, which whitens.
struct triangular_whitening {
    /// Throws std::invalid_argument unless the covariance is positive definite.
    explicit triangular_whitening(const matrix<wide_sample>& covariance);

    matrix<wide_sample> factor, inverse;
};

} // namespace gr::sparsefusion::convolutive
