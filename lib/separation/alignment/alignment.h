#pragma once

#include <gnuradio/sparsefusion/matrix.h>

#include <vector>

// Blind alignment, for T = float and std::complex<float>. A channel's delay is the number of
// samples by which it lags channel 0, or the first live channel if that one is dead.
namespace gr::sparsefusion {

/// Shorter stretches say too little, and are left alone.
constexpr Eigen::Index fewest_samples_to_align = 768;
constexpr Eigen::Index most_channels_to_align = 64;

/// Replaces `delays` by ones that explain `channels` far better, if there are any, and returns
/// whether it did. `channels` are as received, with no delay removed.
template <class T>
bool improve_delays(const matrix_view<T>& channels, std::vector<double>& delays);

/// Each channel's delay. All are exactly zero when the channels are in step.
template <class T>
std::vector<double> find_delays(const matrix_view<T>& channels);

} // namespace gr::sparsefusion
