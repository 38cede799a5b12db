#pragma once

#include "separation/convolutive/filters.h"

namespace gr::sparsefusion::convolutive {

/// Channels with their mean removed and their covariance made the identity, so that sums in
/// single precision keep a weak source beside a strong one.
struct whitened_rows {
    explicit whitened_rows(const matrix_view<sample>& channels);

    column<wide_sample> mean;
    /// rows = whitening · (channels − mean), and channels − mean = colouring · rows.
    matrix<wide_sample> whitening, colouring;
    matrix<sample> rows;
};

} // namespace gr::sparsefusion::convolutive
