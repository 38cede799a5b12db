#pragma once

#include "separation/statistics/matrices.h"

namespace gr::sparsefusion {

/// The covariances of the small regions of time and frequency that one source has most nearly to
/// itself, each scaled by its purity and not by its power. They are spread over time and
/// frequency, so that no one source supplies them all.
template <class T>
matrix_set<T> region_covariances(const matrix_view<T>& rows);

} // namespace gr::sparsefusion
