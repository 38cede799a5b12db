#pragma once

#include "separation/estimation/components.h"
#include "separation/estimation/signature.h"

// Source enumeration, for T = float and std::complex<float>. Noise is Gaussian, of one spectrum,
// and independent from channel to channel. Anything else is a source. Unlike criteria that look
// for equal eigenvalues, this assumes nothing of the channels' gains or noise floors.
namespace gr::sparsefusion {

/// What the principal axes show, before the sources are separated.
struct enumeration {
    /// How many of the strongest axes it takes to hold every source.
    Eigen::Index axes = 0;
    signature noise = {};
    /// The power of ghosts (motion.h) on the other axes, against the weakest of these.
    double ghosts = 0;
};

/// In a channel that is known to be `moving`, this is the rank within short blocks.
template <class T>
enumeration enumerate_sources(const whitened_channels<T>& whitened, bool moving = false);

/// Whether the signal that `weights` read from the channels, at unit power, is a source.
template <class W>
bool is_source(const matrix_view<W>& weights, const signature& signal,
               const principal_axes<W>& axes, const signature& noise)
{
    return axes.stands_out(weights) || signal.differs_from(noise);
}

/// With a component per channel, whether the only one that looks like noise is a Gaussian source.
/// Noise would lie along the weakest axis, unless the channels' gains differ widely.
template <class W>
bool holds_gaussian_source(const components<W>& found)
{
    constexpr double like_gains = 30;  // the widest ratio of the channels' powers: 15 dB
    constexpr double along_axis = 0.6; // a share of the component's power: clearly over half
    const column<double> powers = found.axes.colouring.rowwise().squaredNorm();
    if (found.sources() + 1 != found.size() || powers.maxCoeff() > like_gains * powers.minCoeff())
        return false;
    Eigen::Index noise = 0;
    while (found.kinds[noise].is_source)
        ++noise;
    const auto weakest = found.axes.colouring.col(found.axes.rank - 1);
    return found.unmixing.row(noise).lazyProduct(weakest).squaredNorm() <= along_axis;
}

/// The number of sources in finite `channels`.
template <class T>
size_t count_sources(const matrix_view<T>& channels);

} // namespace gr::sparsefusion
