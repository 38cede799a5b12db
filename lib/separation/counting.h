#pragma once

#include "separation/principal_axes.h"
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

/// The number of sources in finite `channels`.
template <class T>
size_t count_sources(const matrix_view<T>& channels);

} // namespace gr::sparsefusion
