#pragma once

#include "separation/statistics/conditions.h"
#include "support/require.h"

#include <algorithm>

namespace gr::sparsefusion {

constexpr long most_stream_channels = 256;

inline long fewest_samples_to_estimate(long channels) { return std::max(32L, 2 * channels); }

/// Throws std::invalid_argument unless streams of this shape can be taken.
inline void check_stream_shape(long channels, method condition, long window)
{
    require(channels >= 1 && channels <= most_stream_channels, "channels is ", channels,
            ", but must be from 1 to ", most_stream_channels);
    require(condition != method::jade || channels <= most_jade_rows, "channels is ", channels,
            ", but 'jade' takes at most ", most_jade_rows, "; 'auto' takes more");
    const long shortest = std::max(256L, 8 * channels), longest = (1L << 26) / channels;
    require(window >= shortest && window <= longest, "window is ", window, ", but with ", channels,
            " channels it must be from ", shortest, " to ", longest, " samples");
}

/// Throws std::invalid_argument unless so many sources can be separated.
inline void check_source_count(long sources, long channels)
{
    require(sources >= 0 && sources <= channels, "sources is ", sources, ", but must be from 1 to ",
            channels, " (the number of channels), or 0 to count them");
}

} // namespace gr::sparsefusion
