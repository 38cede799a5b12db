#pragma once

#include <complex>
#include <variant>

namespace gr::sparsefusion::kernels {

/// Highway dispatches to plain functions, not templates. So a kernel takes its arguments as a
/// Job<T> for one of the four sample types, and visits them.
template <template <class> class Job>
using any_sample_type =
    std::variant<Job<float>, Job<double>, Job<std::complex<float>>, Job<std::complex<double>>>;

} // namespace gr::sparsefusion::kernels
