#pragma once

#include "detection/baseband.h"
#include "views/pulses.h"

namespace gr::sparsefusion::views {

using events::baseband;
using events::sample;
using events::samples;

/// The views look at this many samples from the start of a baseband.
constexpr size_t most_samples = 1 << 15;

/// The largest share of the power that is taken for noise, so that dividing by the rest is safe.
constexpr double most_noise_in_views = 0.9;

/// 0 up to `low`, 1 from `high`, and straight between. Unlike a threshold it lets no view jump.
inline double ramp(double value, double low, double high)
{
    return std::clamp((value - low) / (high - low), 0.0, 1.0);
}

/// A baseband at unit mean power, and what several views take from it.
struct prepared {
    explicit prepared(const baseband& signal);

    samples values;
    double rate;
    double passband;
    double noise;
    double resolution; ///< the samples per independent value
    series power;
    series envelope; ///< the magnitude, a little smoothed
    series spectrum; ///< by welch_spectrum
    std::vector<run> pulses;
    /// The share of the time on air that is in pulses too long to be keying. It decides between the
    /// views of keying and those of modulation, which would each see only chance in the other.
    double unkeyed = 1;
    /// It is on throughout and beyond the samples, so its length says nothing.
    bool never_stops = false;
};

constexpr int spectrum_size = 1024;

/// The power in spectrum_size bins, in the FFT's order and to no set scale. Frames start before the
/// samples and end after them, so that all samples count alike.
series welch_spectrum(const samples& values);

/// E|x|⁴ / (E|x|²)² with the noise's part taken out: 1 for FM, 1.2 for QPSK, 1.5 for 16-QAM and 2
/// for OFDM. It is taken against the local power, so that fading and pauses do not count.
double kurtosis(const series& power, double noise, double resolution);

/// The share of the power that the strongest line holds above its surroundings.
double line_share(const series& spectrum);

} // namespace gr::sparsefusion::views
