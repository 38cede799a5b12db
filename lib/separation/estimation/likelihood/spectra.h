#pragma once

#include "separation/rows.h"
#include <gnuradio/sparsefusion/joint_diagonalization.h>

#include <vector>

// The second-order statistics of rows, and autoregressive models of their spectra. W is double or
// std::complex<double>. Lags and taps are `spacing` samples apart. A set of filters has a row of
// taps for each row of samples.
namespace gr::sparsefusion::likelihood {

template <class W>
struct second_order {
    matrix<W> covariance;
    /// The part of the covariance that is no source.
    matrix<W> noise;
    /// Covariances at the first few lags; none if the rows are white.
    std::vector<matrix<W>> lagged;
    Eigen::Index spacing = 1;

    /// Those of `basis` times the rows.
    second_order turned(const matrix<W>& basis) const;

    /// Row i holds the autocorrelation of row i at each of the lags.
    matrix<W> autocorrelations() const;

    /// Entry (i, j) is how many samples count as one in the mean of uᵢ conj(yⱼ), where row i of
    /// `others` is the autocorrelation of uᵢ: 1 + 2 Σ ρᵤ conj(ρᵧ) (Bartlett 1946).
    matrix<double> variance_inflation(const matrix<W>& others) const;

    /// Each row's prediction-error filter of at most `order`, with its output at unit power.
    /// Spectra are given a `floor`, since sensors' noise and not a source fills their valleys.
    matrix<W> whitening_filters(Eigen::Index order, double floor) const;

    /// With fᵢ the filter of row i, entry (i, j) of these two is the mean of
    /// (fᵢ ∗ yᵢ) conj(fᵢ ∗ yⱼ), and of |fᵢ ∗ yⱼ|².
    matrix<W> filtered_covariance(const matrix<W>& filters) const;
    matrix<double> filtered_powers(const matrix<W>& filters) const;
};

/// Adds lagged covariances to `second`, unless `excerpt` shows that `rows` are white.
template <class T>
void measure_lags(const matrix_view<T>& rows, const matrix_view<T>& excerpt, size_t threads,
                  second_order<wide<T>>& second);

} // namespace gr::sparsefusion::likelihood
