#pragma once

#include <Eigen/Core>

#include <complex>

namespace gr::sparsefusion::kernels {

/// out[t] = in[t] · gains[t]. VOLK's kernel for this may leave flush-to-zero on in the caller.
inline void scale(std::complex<float>* out, const std::complex<float>* in, const float* gains,
                  Eigen::Index length)
{
    Eigen::Index t = 0;
    // Two values fill a vector of floats, which Eigen's own complex-by-real product does not use.
    for (; t + 2 <= length; t += 2)
        Eigen::Array4f::Map(reinterpret_cast<float*>(out + t)) =
            Eigen::Array4f::Map(reinterpret_cast<const float*>(in + t)) *
            Eigen::Array4f(gains[t], gains[t], gains[t + 1], gains[t + 1]);
    if (t < length)
        out[t] = in[t] * gains[t];
}

} // namespace gr::sparsefusion::kernels
