#pragma once

#include "separation/estimation/likelihood/excerpt.h"
#include "separation/estimation/likelihood/spectra.h"
#include "separation/workspace.h"

namespace gr::sparsefusion::likelihood {

/// What the scores say of sources y = B x that are nearly separated.
template <class W>
struct score_statistics {
    /// Entry (i, j) is about gains[i] times the amount of source j that is left in yᵢ.
    matrix<W> leaks;
    /// For a well-fitted score, the information that its source has beyond a stationary Gaussian's.
    column<double> gains;
    /// The inverse of each leak's variance, for one sample.
    matrix<double> precisions;
};

/// A score that is fitted to n values of a Gaussian finds a gain of about this over n.
constexpr double chance_gain = 10;

enum class score_use {
    search, ///< the sources are still mixed, so scores are smooth enough to have no false optima
    exact,  ///< scores follow the sources as closely as the samples allow
    robust, ///< the model is known not to hold, so they follow only a source's broad shape
};

/// A score function for each source, fitted by least squares (Pham and Garat 1997) out of
/// kernels::score_features. It adapts to heavy tails, light tails, skew and changing power, of the
/// source itself or of its innovations. T is float or std::complex<float>.
///
/// In each call, `second` describes the sources `basis` · `part.rows()`, which have unit power.
template <class T>
class score_model
{
public:
    using W = wide<T>;

    explicit score_model(size_t threads) : d_work(threads) {}

    /// Chooses between each source and its innovations, and fits the first scores.
    void start(const excerpt<T>& part, const matrix<W>& basis, const second_order<W>& second,
               score_use use);

    /// Measures with the scores that were last fitted, and refits them in the same pass.
    score_statistics<W> measure(const excerpt<T>& part, const matrix<W>& basis,
                                const second_order<W>& second);

private:
    matrix<W> filters(const second_order<W>& second) const;

    /// A row per source: its score's products with the sources, then the moments and slopes of
    /// its features.
    matrix<W> means(const excerpt<T>& part, const matrix<W>& basis, const second_order<W>& second);

    /// Returns the gains that the new scores will have.
    column<double> refit(const matrix<W>& means, Eigen::Index samples);

    workspace<T> d_work;
    matrix<float> d_coefficients;
    Eigen::Array<bool, Eigen::Dynamic, 1> d_innovations;
    score_use d_use = score_use::search;
};

} // namespace gr::sparsefusion::likelihood
