#pragma once

#include "separation/rows.h"

#include <gnuradio/sparsefusion/separation.h>

namespace gr::sparsefusion::batch {

/// Applies the method that `options` names to whitened rows of float or std::complex<float>.
/// `covariance` is theirs, which is the identity plus that of the noise.
template <class T>
block_diagonalization<wide<T>> demix(const matrix_view<T>& whitened,
                                     const matrix<wide<T>>& covariance,
                                     const separation_options& options);

} // namespace gr::sparsefusion::batch
