#pragma once

#include "support/scalars.h"

#include <cstddef>

// Many inner products at once, for float, double and their complex types. Rows are given by
// pointers and need no alignment, so a delayed row is the same row from a later start. Short
// runs are summed in T and their sums in double precision.
namespace gr::sparsefusion::kernels {

/// sums[i * b_count + j] = Σ_t a[i][t] · conj(b[j][t])
template <class T>
void inner_products(const T* const* a, size_t a_count, const T* const* b, size_t b_count,
                    size_t length, wide<T>* sums);

/// inner_products of `rows` with themselves, at half the work. `totals`, if given, takes the sum
/// of each row, which comes almost free.
template <class T>
void gram(const T* const* rows, size_t count, size_t length, wide<T>* sums,
          wide<T>* totals = nullptr);

} // namespace gr::sparsefusion::kernels
