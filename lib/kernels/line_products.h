#pragma once

#include "support/scalars.h"

#include <cstddef>

namespace gr::sparsefusion::kernels {

/// inner_products with a sum for each place in a cache line, for float, double and their complex
/// types. Each row is `lines` lines of L samples, and for l < L,
///
///     sums[(i * b_count + j) * stride + l] = Σ_n a[i][n * L + l] · conj(b[j][n * L + l])
template <class T>
void line_products(const T* const* a, size_t a_count, const T* const* b, size_t b_count,
                   size_t lines, T* sums, size_t stride);

} // namespace gr::sparsefusion::kernels
