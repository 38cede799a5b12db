#pragma once

#include "separation/tracking/estimate.h"

// What becomes of an estimate: the weights of a separator, or of a canceller. T is float or its
// complex.
namespace gr::sparsefusion {

/// outputs = rows · channels + offsets, for the outputs that are `live`.
template <class T>
struct output_weights {
    std::vector<int> live;
    matrix<T> rows;
    column<T> offsets;
};

/// The first channels as they are.
template <class T>
output_weights<T> passing_weights(Eigen::Index channels, Eigen::Index outputs);

template <class T>
output_weights<T> separating_weights(const separation_estimate<T>& estimate);

/// The channels less what the sources on `ports` add to them: I − Σ aₚ wₚ.
template <class T>
output_weights<T> cancelling_weights(const separation_estimate<T>& estimate,
                                     const std::vector<int>& ports);

/// The channels less all that stands well above their noise. Each such axis is scaled by σ² / λ,
/// as power inversion (Compton 1979) scales every axis, and the others are kept as they are.
template <class T>
output_weights<T> inverting_weights(const separation_estimate<T>& estimate);

/// Where sources could not be parted, no mixture of them is surely better than an antenna. So this
/// puts the antennas themselves, less the sources that were parted, on those ports and idle ones.
template <class T>
separation_estimate<T> with_antennas(separation_estimate<T> estimate);

} // namespace gr::sparsefusion
