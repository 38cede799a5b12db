#pragma once

#include "detection/arrays.h"
#include "detection/span.h"

#include <vector>

namespace gr::sparsefusion::events {

/// Two levels are one emitter's if they are within this power ratio (10 dB). Keying and mild fading
/// stay inside it; two stations that take turns seldom do.
constexpr double level_tolerance = 10;

/// A power ratio (6 dB), by which one signal is clearly the stronger of two.
constexpr double clearly_stronger = 4;

inline bool are_alike_levels(double a, double b)
{
    return a < level_tolerance * b && b < level_tolerance * a;
}

/// Pulses of about one level that follow each other closely.
struct burst {
    span place;
    double level = 0; ///< the pulses' power, less the noise
    int pulses = 1;
};

/// The bursts in a signal's powers, in the order of their starts.
///
/// `noise` has the power of all else in each value, and `oversampling` is the values per
/// independent one. Pulses that are no more than `longest_gap` values apart join.
std::vector<burst> find_bursts(const row_array& power, const row_array& noise, double oversampling,
                               int64_t longest_gap);

/// The fourth moment over the squared second: 2 for Gaussian noise, 1 for a steady envelope.
double kurtosis(const row_array& power);

} // namespace gr::sparsefusion::events
