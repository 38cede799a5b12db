#pragma once

#include "detection/arrays.h"
#include "detection/spectrogram.h"

#include <gnuradio/sparsefusion/matrix.h>

// Cuts channels out of a spectrogram by weighted overlap-add (Crochiere 1980): a short inverse FFT
// of each frame's chosen bins. The cost goes with the channel's width, not the band's.
namespace gr::sparsefusion::events {

/// A weight per channel. The beam's signal is the sum of the weighted channels.
using beam = samples;

/// In bins: the slope of a filter that cuts out a lobe. Its response in time lasts half a frame.
constexpr int usual_slope = 2;

/// A filter, with the tuning and decimation that follow it.
struct passband {
    span bins;       ///< a power of two of them, about the one that becomes 0 Hz
    row_array gains; ///< one for each
    int64_t decimation = 1;

    /// Flat over `flat`, and falling as a raised cosine over `slope` bins on either side. It has at
    /// least `least_size` bins.
    passband(const spectrogram& past, const span& flat, int slope, double least_size = 0);

    bool operator==(const passband& other) const
    {
        return bins.begin == other.bins.begin && bins.end == other.bins.end &&
               (gains == other.gains).all();
    }

    int64_t centre() const { return bins.begin + bins.length() / 2; }

    /// The width in bins of white noise that has the power which the filter lets through.
    double noise_width() const { return gains.square().sum(); }

    /// The values per independent one.
    double oversampling() const { return static_cast<double>(bins.length()) / noise_width(); }

    /// The values that cover some samples. Value i is the stream's sample i · decimation.
    span values_for(const span& when) const
    {
        return { when.begin / decimation, (when.end + decimation - 1) / decimation };
    }
};

/// A beam's values over the samples `when`.
samples tune(const spectrogram& past, const passband& filter, const beam& weights,
             const span& when);

/// Each channel's, in a row.
matrix<sample> tune(const spectrogram& past, const passband& filter, const span& when);

/// A beam's power in each cell, with a row per frame.
plane_array beam_powers(const spectrogram& past, const beam& weights, const span& frames,
                        const span& bins);

/// The values for `bins`, out of those for the whole circle.
row_array values_in(const row_array& circle, const span& bins);

/// Their sum.
float sum_in(const row_array& circle, const span& bins);

} // namespace gr::sparsefusion::events
