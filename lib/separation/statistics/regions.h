#pragma once

#include "separation/statistics/matrices.h"

namespace gr::sparsefusion {

/// The samples in one region of the shortest frames.
constexpr Eigen::Index fewest_for_regions = 32;

/// The covariances of the small regions of time and frequency that one source has most nearly to
/// itself (after Belouchrani and Amin 1998), each scaled by its purity, ‖C‖² / (tr C)², and not by
/// its power. They are spread over time and frequency, so that no one source supplies them all.
template <class T>
matrix_set<T> region_covariances(const matrix_view<T>& rows);

} // namespace gr::sparsefusion
