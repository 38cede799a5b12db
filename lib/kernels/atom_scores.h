#pragma once

#include "kernels/panel_products.h"

#include <cstddef>

// The pursuit's passes over all atoms, for float, double and their complex types. Lengths are
// whole panels.
namespace gr::sparsefusion::kernels {

/// Every atom's correlation with one residual, as start[j] + Σ_k factors[k] · rows[k][j].
template <class T>
struct score_term {
    const T* start;
    real_of<T> weight;
    const T* const* rows = nullptr;
    const T* factors = nullptr;
    size_t row_count = 0;
};

/// How the terms' weighted magnitudes make one score.
enum class pooling { sum, sum_of_squares, largest };

/// Scores every atom, multiplies by `gains`, and returns the first atom with the top score.
/// `gains` and `scores` hold a complex atom's value twice, in both of its parts.
template <class T>
size_t score_atoms(const score_term<T>* terms, size_t term_count, pooling pool,
                   const real_of<T>* gains, size_t length, real_of<T>* scores);

/// Turns inner products into Gaussians, in place: exp(-max(0, own + others[j] - 2 products[j])).
/// If all would be under exp(-8), `own` is lowered until the largest is that, so a distant point
/// keeps its nearest neighbours. Anything under exp(-20) becomes zero, to keep denormals away.
/// Both arrays hold whole panels, but only the vectors that cover `length` are touched.
void gaussians(float* products, float own, const float* others, size_t length);

} // namespace gr::sparsefusion::kernels
