#pragma once

#include "support/scalars.h"

#include <cstddef>

namespace gr::sparsefusion::kernels {

constexpr size_t fir_taps = 32;

/// A filter of fir_taps real taps, for float, double and their complex types:
///
///     output[t] = Σ_k taps[k] · input[t + k]
///
/// `output` must not overlap `input`. A sample's value does not depend on where in a call it falls.
template <class T>
void fir(const real_of<T>* taps, const T* input, T* output, size_t length);

} // namespace gr::sparsefusion::kernels
