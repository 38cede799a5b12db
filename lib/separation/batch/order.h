#pragma once

#include <gnuradio/sparsefusion/matrix.h>

#include <vector>

namespace gr::sparsefusion::batch {

/// Blind separation leaves the sources' order and signs open, and within a group their rotation
/// too. Returns the unitary Q that settles all three, so that the sources become Q s.
///
/// `loadings` is the mixing matrix for channels at unit variance. Groups are ordered by the
/// variance that they explain, but trade places only with groups of the same size.
template <class W>
matrix<W> standard_order(const matrix<W>& loadings, const std::vector<Eigen::Index>& group_sizes);

} // namespace gr::sparsefusion::batch
