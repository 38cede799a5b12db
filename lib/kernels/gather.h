#pragma once

#include "support/scalars.h"

#include <cstddef>

namespace gr::sparsefusion::kernels {

/// Copies channels from any layout into rows, for float, double and their complex types:
///
///     outputs[i][t] = (input[i * channel_step + t * sample_step] − offsets[i]) · gains[i]
template <class T>
void gather(const T* input, std::ptrdiff_t channel_step, std::ptrdiff_t sample_step,
            const T* offsets, const real_of<T>* gains, T* const* outputs, size_t channels,
            size_t length);

} // namespace gr::sparsefusion::kernels
