#pragma once

#include "detection/series.h"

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

} // namespace gr::sparsefusion::events
