#pragma once

#include <gnuradio/sparsefusion/matrix.h>

#include <algorithm>
#include <vector>

// Reading a signal between its samples, for T = float, double and their complex types. The
// interpolator is a windowed sinc, exact to -60 dB over the middle 85% of the band.
namespace gr::sparsefusion {

/// The largest delay, in samples, that can be found and removed.
constexpr int longest_delay = 64;

/// How far beyond a stretch's ends removing such a delay reads.
constexpr int interpolation_reach = longest_delay + 16;

inline bool any_delay(const std::vector<double>& delays)
{
    return std::any_of(delays.begin(), delays.end(), [](double delay) { return delay != 0; });
}

/// out[t] = in[t + delay]. It reads up to 16 samples further either way.
template <class T>
void advance(const T* in, double delay, T* out, size_t length);

/// Each row advanced by its delay. Beyond its ends a row is taken to stay at its end values.
template <class T, class Delays = std::vector<double>>
matrix<T> remove_delays(const matrix_view<T>& channels, const Delays& delays);

} // namespace gr::sparsefusion
