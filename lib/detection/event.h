#pragma once

#include "detection/baseband.h"

#include <cstdint>

namespace gr::sparsefusion::events {

/// A transmission with its repeats, or one interval of a signal that goes on.
struct event {
    uint64_t first = 0;   ///< its first sample in the stream
    uint64_t length = 0;  ///< in samples of the stream
    double offset = 0;    ///< its centre, in Hz from the stream's
    double bandwidth = 0; ///< Hz; holds about nine tenths of its power
    double power = 0;     ///< while it is on, without the noise
    /// It was always there, or lingered faintly, behind a stronger transmission in the stream's
    /// first seconds: the interference in a short recording of something else.
    bool is_background = false;
    baseband signal;
};

} // namespace gr::sparsefusion::events
