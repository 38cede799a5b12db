#pragma once

#include "separation/rows.h"
#include "separation/workspace.h"

#include <vector>

namespace gr::sparsefusion {

/// For each lag, the sum of x(t + lag) x(t)ᴴ over the samples that have both, one matrix below
/// the other. Those of real rows are made symmetric. T is float or std::complex<float>.
///
/// Few rows and lags are multiplied as they are. Many go through their spectra, where one product
/// serves every lag.
template <class T>
matrix<wide<T>> lag_sums(const matrix_view<T>& rows, const std::vector<Eigen::Index>& lags,
                         workspace<T>& work);

} // namespace gr::sparsefusion
