#pragma once

#include <complex>
#include <cstddef>

namespace gr::sparsefusion::kernels {

struct limiter_means {
    double slope; ///< of ∂φ/∂y, which is g²
    double power; ///< of |φ|²
};

/// out[t] = φ(in[t]), where φ(y) = g y and g = `knee` / (|y|² + `knee`).
limiter_means soft_limit(std::complex<float>* out, const std::complex<float>* in, float knee,
                         size_t length);

} // namespace gr::sparsefusion::kernels
