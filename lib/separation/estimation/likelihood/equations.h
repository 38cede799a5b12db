#pragma once

#include "separation/estimation/likelihood/scores.h"

namespace gr::sparsefusion::likelihood {

/// What all the source conditions say of each pair of nearly separated sources at unit power.
///
/// The two leak into each other by two unknown amounts. Their correlation measures the sum, each
/// one's score measures one amount, and their lagged correlations measure the difference. Each
/// equation is weighted by the inverse of its variance, so whichever condition holds decides.
template <class W>
class estimating_equations
{
public:
    /// A `robust` one keeps the sources uncorrelated, and heeds lags only where scores say little.
    estimating_equations(const second_order<W>& second, const score_statistics<W>& scores,
                         Eigen::Index samples, bool robust);

    /// The E for which (I + E) y fits the equations best.
    matrix<W> step() const;

    /// The mean square by which the equations disagree, in standard errors. Once steps have
    /// settled it is below about 2, unless the channels are not just a mixture of these sources.
    double misfit() const { return d_misfit; }

    /// The mean square of `step`, in standard errors.
    double significance(const matrix<W>& step) const;

private:
    void add_lags(const second_order<W>& second, const matrix<double>& trusts);

    double d_samples, d_misfit;
    matrix<W> d_slope;
    matrix<double> d_curvature, d_coupling;
};

/// For each source, the information per sample that lags give on the one most like it, up to 1.
template <class W>
column<double> distinctness(const second_order<W>& second);

} // namespace gr::sparsefusion::likelihood
