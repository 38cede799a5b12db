#pragma once

#include "separation/estimation/components.h"
#include "separation/statistics/matrices.h"

namespace gr::sparsefusion {

/// Whether channels that each carry a signal are not coherent, as with separate dongles.
///
/// Such channels are uncorrelated. So are sources of one power under a unitary mixing, but those
/// come apart into independent `outputs`, each of which several channels hear. Outputs that mix
/// one signal at two tunings beat against each other instead: one is loud when the other is quiet.
template <class T>
bool are_incoherent(const components<wide<T>>& found, const matrix_view<T>& outputs)
{
    constexpr double uncorrelated = 0.02; // squared coherence: a signal 8 dB below the noise
    constexpr double one_channel = 0.95;  // the share of a channel's power that is one output
    constexpr double beating = -0.1;      // cross-kurtosis: an even mixture has -0.5
    const matrix<wide<T>> loadings = found.axes.colouring.rowwise().normalized();
    matrix<double> coherence = loadings.lazyProduct(loadings.adjoint()).cwiseAbs2();
    coherence.diagonal().setZero();
    if (outputs.rows() < 2 || coherence.maxCoeff() > uncorrelated)
        return false;
    const matrix<double> shares =
        found.axes.colouring.rowwise().squaredNorm().cwiseInverse().asDiagonal() *
        found.mixing.cwiseAbs2();
    return shares.colwise().maxCoeff().minCoeff() > one_channel ||
           cross_kurtosis<T>(outputs).minCoeff() < beating;
}

} // namespace gr::sparsefusion
