#pragma once

#include "separation/batch_scores.h"

namespace gr::sparsefusion::batch {

/// What all the source conditions say of each pair of nearly separated sources at unit power.
///
/// The two leak into each other by two unknown amounts. Their correlation measures the sum, each
/// one's score measures one amount, and their lagged correlations measure the difference. Each
/// equation is weighted by the inverse of its variance, so whichever condition holds decides.
template <class W>
class pair_evidence
{
public:
    pair_evidence(const second_order<W>& second, const score_evidence<W>& scores,
                  Eigen::Index samples);

    /// The E for which (I + E) y fits the equations best.
    matrix<W> step() const;

    /// The mean square of `step`, in standard errors.
    double significance(const matrix<W>& step) const;

private:
    void add_lags(const second_order<W>& second);

    double d_samples;
    matrix<W> d_slope;
    matrix<double> d_curvature, d_coupling;
};

/// For each source, the information per sample that lags give on the one most like it, up to 1.
template <class W>
column<double> distinctness(const second_order<W>& second);

} // namespace gr::sparsefusion::batch
