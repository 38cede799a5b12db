#pragma once

#include "separation/convolutive/filters.h"

namespace gr::sparsefusion::convolutive {

/// Channels with their mean removed and their covariance made the identity, so that sums in
/// single precision keep a weak source beside a strong one.
struct whitened_rows {
    /// There is a row for each principal axis, strongest first.
    explicit whitened_rows(const matrix_view<sample>& channels);

    /// Without the rows that a dead, deaf or repeated channel leaves with no signal. They would
    /// pass for the noise of all. One row always stays.
    whitened_rows live() &&;

    /// The channels' power along each row's axis.
    column<double> powers() const { return colouring.colwise().squaredNorm(); }

    /// What each row counts for in a source with this `power` per channel. Whitening makes a faint
    /// echo as strong as the direct path, so that is the row's own power. But an axis above the
    /// source's is another's, and would only show their chance likeness.
    column<double> weights_for(double power) const
    {
        return powers().cwiseMin(rows.rows() * power);
    }

    column<wide_sample> mean;
    /// rows = whitening · (channels − mean), and channels − mean = colouring · rows.
    matrix<wide_sample> whitening, colouring;
    matrix<sample> rows;
};

} // namespace gr::sparsefusion::convolutive
