#pragma once

#include "support/scalars.h"

#include <cstddef>

namespace gr::sparsefusion::kernels {

/// A matrix product over rows given by pointers, for float, double and their complex types:
///
///     outputs[i][t] = offsets[i] + Σ_j weights[i * input_count + j] · inputs[j][t]
///
/// `offsets` may be null. Outputs must not overlap inputs. A sample's value does not depend on
/// where in a call it falls, so a stream may be cut anywhere.
template <class T>
void combine(const T* weights, const T* const* inputs, size_t input_count, T* const* outputs,
             size_t output_count, size_t length, const T* offsets = nullptr);

} // namespace gr::sparsefusion::kernels
