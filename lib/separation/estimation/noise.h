#pragma once

#include "separation/estimation/principal_axes.h"

#include <optional>

namespace gr::sparsefusion {

/// Each channel's own noise, as a standard deviation, by maximum-likelihood factor analysis
/// (Lawley 1940): R = A Aᴴ + diagonal, with `sources` columns in A. `axes` are those of R, which
/// was measured on `length` samples. W is double or its complex.
///
/// Gives nothing if that model does not fit, as when there are more sources than were asked for.
/// It would then take a source that one channel hears most for that channel's noise.
template <class W>
std::optional<column<double>> noise_levels(const matrix<W>& covariance,
                                           const principal_axes<W>& axes, Eigen::Index sources,
                                           Eigen::Index length);

/// The variance on each channel that the first `sources` of `axes` leave unexplained.
template <class W>
column<double> noise_variances(const principal_axes<W>& axes, Eigen::Index sources)
{
    column<double> shares = column<double>::Zero(axes.powers.size());
    if (sources < axes.rank)
        shares =
            (axes.powers.segment(sources, axes.rank - sources).mean() / axes.powers.array()).min(1);
    shares.segment(sources, axes.rank - sources).setOnes();
    return axes.colouring.cwiseAbs2().lazyProduct(shares);
}

} // namespace gr::sparsefusion
