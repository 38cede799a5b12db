#pragma once

#include "support/scalars.h"

#include <array>
#include <cstddef>

// The functions of a signal y, at unit power, out of which its score function is fitted.
// T is float or std::complex<float>.
namespace gr::sparsefusion::kernels {

/// The values of c in y / (|y|² + c). Their sums range from a sharp sign function to a cubic.
constexpr std::array<float, 4> score_knees{ 0.01F, 0.2F, 2, 12 };

/// Added to a block's power, so that silence is not trusted without limit.
constexpr float score_power_floor = 0.01F;

/// In order: y; y / (|y|² + c) for each knee; y / (the power of y's block + floor); and for real
/// signals, which may be skewed, 1 / (y² + c) for the two middle knees, and 1.
template <class T>
constexpr size_t score_feature_count = is_complex<T> ? 6 : 9;

/// Writes each feature of `samples` to its row, and the sum of its derivative by y to `slopes`.
/// `block` is a multiple of 16 that divides `length`. `feedback` is the share of a block's power
/// that follows one of its samples: 2 / block for white real samples.
template <class T>
void score_features(const T* samples, size_t length, size_t block, float feedback, T* const* rows,
                    double* slopes);

} // namespace gr::sparsefusion::kernels
