#pragma once

#include <gnuradio/sparsefusion/matrix.h>

namespace gr::sparsefusion {

/// A row for each of the strongest `sources` in `channels`, through weights that follow the channel
/// as it moves. Each is at the level at which the channels hear it. T is float or its complex.
template <class T>
matrix<T> separate_moving(const matrix_view<T>& channels, Eigen::Index sources);

} // namespace gr::sparsefusion
