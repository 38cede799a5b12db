#pragma once

#include "support/scalars.h"

#include <cstddef>

namespace gr::sparsefusion::kernels {

/// The columns in a panel: four of the widest vectors.
template <class T>
constexpr size_t panel = 256 / sizeof(T);

/// A matrix product whose right side was packed beforehand, as panels of `depth` rows that follow
/// each other. For float, double and their complex types:
///
///     products[i * stride + j] = Σ_k left[i * depth + k] · right(k, j)
///
/// `columns` fills whole panels. A value does not depend on the other rows or columns.
template <class T>
void panel_products(const T* left, size_t rows, size_t depth, const T* panels, size_t columns,
                    T* products, size_t stride);

} // namespace gr::sparsefusion::kernels
