#pragma once

#include "support/scalars.h"

#include <array>
#include <cstddef>

// Plane rotations of many Hermitian matrices at once, for double and std::complex<double>.
// Entry (i, j) of all the matrices is one run of `depth` values, a multiple of 64 bytes, which
// starts at entries[i * stride + j * depth]. Only the upper triangle is read or written.
namespace gr::sparsefusion::kernels {

/// Σ h hᵀ over the matrices, where h = (C_pp − C_qq, 2 Re C_pq, 2 Im C_pq) and p < q.
/// The six distinct sums come in the order 00, 01, 11, 02, 12, 22.
template <class T>
std::array<double, 6> plane_moments(const T* entries, size_t stride, size_t depth, size_t p,
                                    size_t q);

/// C ← R C Rᴴ, where R is [cosine, sine; −conj(sine), cosine] in rows and columns p < q.
template <class T>
void rotate_plane(T* entries, size_t size, size_t stride, size_t depth, size_t p, size_t q,
                  double cosine, T sine);

} // namespace gr::sparsefusion::kernels
