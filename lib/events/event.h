#pragma once

#include "events/series.h"

#include <cstdint>

namespace gr::sparsefusion::events {

/// One transmission, cut out of its band.
struct baseband {
    samples values;      ///< tuned to the transmission's centre
    double rate = 0;     ///< of `values`, in Hz
    double passband = 0; ///< the width in Hz that the filter kept
    double noise = 0;    ///< the power of the noise in `values`
    /// It is a piece of something longer: it spans the stream, or is one of several intervals.
    bool is_continuous = false;
};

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
