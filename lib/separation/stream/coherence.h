#pragma once

#include "separation/components.h"
#include "separation/stream/echoes.h"

namespace gr::sparsefusion {

/// Whether channels that each carry a signal are not coherent, as with separate dongles.
///
/// Such channels are uncorrelated. So are sources of one power under a unitary mixing, but those
/// come apart into independent `outputs`, each of which several channels hear.
template <class T>
bool are_incoherent(const matrix<wide<T>>& covariance, const components<wide<T>>& found,
                    const matrix_view<T>& outputs)
{
    const column<double> per_power = (covariance.diagonal().real().array() + 1e-300).inverse();
    matrix<double> shared =
        per_power.asDiagonal() * covariance.cwiseAbs2() * per_power.asDiagonal();
    shared.diagonal().setZero();
    if (outputs.rows() < 2 || shared.maxCoeff() > 0.02)
        return false;
    const matrix<double> shares = per_power.asDiagonal() * found.mixing.cwiseAbs2();
    return shares.colwise().maxCoeff().minCoeff() > 0.95 ||
           envelope_coupling<T>(outputs.topRows(1), outputs.bottomRows(outputs.rows() - 1)) > 0.1;
}

} // namespace gr::sparsefusion
