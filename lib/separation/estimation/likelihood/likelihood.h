#pragma once

#include "separation/rows.h"

#include <gnuradio/sparsefusion/joint_diagonalization.h>

namespace gr::sparsefusion::likelihood {

/// The fewest samples from which a source's score can be learnt.
constexpr Eigen::Index fewest_samples = 128;

/// Quasi-maximum likelihood (Pham and Garat 1997): the B for which E ψᵢ(yᵢ) conj(yⱼ) = 0, where
/// y = B x and ψᵢ is the score of source i. Joint diagonalization on an excerpt gives a start,
/// which is then refined on more and more of the samples.
///
/// `covariance` is that of `whitened`, which is the identity plus that of the noise.
/// T is float or std::complex<float>.
template <class T>
diagonalization<wide<T>> demix(const matrix_view<T>& whitened, const matrix<wide<T>>& covariance,
                               size_t threads);

} // namespace gr::sparsefusion::likelihood
