#pragma once

#include <cstddef>

namespace gr::sparsefusion::kernels {

/// The values past `length` that shares_above may read, to no effect: one of the widest vectors.
constexpr size_t shares_slack = 16;

/// shares[k] = the share of the `length` values that exceed levels[k].
void shares_above(const float* values, size_t length, const float* levels, size_t count,
                  float* shares);

} // namespace gr::sparsefusion::kernels
