#pragma once

#include "detection/baseband.h"

#include <cstdint>

namespace gr::sparsefusion::events {

/// A packet with its repeats, or one interval of a signal that goes on.
struct transmission {
    uint64_t first = 0;   ///< its first sample in the stream
    uint64_t length = 0;  ///< in samples of the stream
    double offset = 0;    ///< its centre, in Hz from the stream's
    double bandwidth = 0; ///< Hz; holds about nine tenths of its power
    double power = 0;     ///< while it is on, without the noise: the mean over the channels
    double snr = 0;       ///< a power ratio, after separation, within `bandwidth`

    /// The emitter's lasting number, from 1. Always 0 with one channel.
    uint64_t source = 0;
    /// At least as many signals met here as there are channels, so some may be left in it.
    bool is_crowded = false;
    /// How the channels hear it: its column of the mixing matrix, at unit length.
    std::vector<std::complex<double>> response;
    /// The expected squared length of the error that noise leaves in `response`.
    double response_variance = 0;

    /// For decoders, if asked for: 99% of its power and a margin. Its first value is at `first`,
    /// and its 0 Hz is at `offset`, exactly.
    baseband signal;
    /// For the views: the same, through the narrower filter that models have learnt from.
    baseband viewed;
};

} // namespace gr::sparsefusion::events
