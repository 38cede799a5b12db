#pragma once

#include "separation/components.h"
#include "separation/profile.h"

// Telling sources from noise, for T = float and std::complex<float>. Noise is Gaussian, of one
// colour, and independent from channel to channel. Anything else is a source. Nothing is assumed
// of the channels' gains or noise floors.
namespace gr::sparsefusion {

/// What the principal axes show, before the sources are separated.
struct census {
    /// How many of the strongest axes it takes to hold every source.
    Eigen::Index signal_axes = 0;
    profile noise;
};

template <class T>
census take_census(const whitened_channels<T>& whitened);

/// Whether the signal that `weights` read from the channels, at unit power, is a source.
template <class W>
bool is_source(const matrix_view<W>& weights, const profile& signal, const principal_axes<W>& axes,
               const profile& noise)
{
    return axes.stands_out(weights) || signal.differs_from(noise);
}

/// With a component per channel, one that looks like noise may be a Gaussian source. Noise would
/// lie along the weakest axis, unless the channels' gains differ widely. Returns false only if
/// there is just one such component and it does not.
template <class W>
bool lies_on_the_floor(const components<W>& found, const principal_axes<W>& axes,
                       const matrix<W>& covariance)
{
    const auto is_noise = [](const auto& kind) { return !kind.is_source; };
    const auto powers = covariance.diagonal().real();
    if (std::count_if(found.kinds.begin(), found.kinds.end(), is_noise) != 1 ||
        powers.maxCoeff() > 30 * powers.minCoeff())
        return true;
    const auto noise =
        std::find_if(found.kinds.begin(), found.kinds.end(), is_noise) - found.kinds.begin();
    return (found.unmixing.row(noise) * axes.colouring.col(axes.rank - 1)).squaredNorm() > 0.6;
}

/// The number of sources in finite `channels`.
template <class T>
size_t count_sources(const matrix_view<T>& channels);

} // namespace gr::sparsefusion
