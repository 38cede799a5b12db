#pragma once

#include "classifier/explainer.h"

#include <gnuradio/sparsefusion/matrix.h>

namespace gr::sparsefusion::classification {

/// Ridge regression onto each class's indicator, in its dual form (Saunders and others 1998):
///
///     α = (F Fᵀ + c + diag(ridges))⁻¹ Y        scores(x) = αᵀ (F x + c)
///
/// F has an example per row, and the constant c stands for an intercept. This is where a pursuit
/// with a ridge ends when it takes every example.
struct ridge_regression {
    /// The rows of `features` have a mean square length of about 1.
    ridge_regression(const matrix<float>& features, const std::vector<size_t>& classes,
                     const std::vector<double>& ridges, const std::vector<held_out>& cases);

    matrix<float> weights; ///< a row per class
    column<double> intercepts;
    matrix<double> held_out_scores; ///< a row per case
};

} // namespace gr::sparsefusion::classification
