#pragma once

#include "separation/estimation/signature.h"

#include <gnuradio/sparsefusion/matrix.h>

#include <cstdint>
#include <vector>

namespace gr::sparsefusion {

/// A source that is being followed through a moving channel, in the latest block.
struct source_track {
    /// Never 0. A track that jumps, or wakes from a long silence, may hold another source and gets
    /// a new one.
    uint64_t number = 0;
    /// As port_tracker::port has them.
    column<std::complex<double>> mixing = {}, weights = {};
    double power = 0;
    signature signal = {};
    /// False while nothing tells it from another.
    bool resolved = true;
    /// For so many samples its output has looked like noise.
    Eigen::Index silent_for = 0;
    /// For so many more it need not be tested as another's ghost or echo.
    Eigen::Index trusted_for = 0;

    Eigen::Index age = 0; ///< in samples

    /// Whether it is mostly a spectral line, and so coherent with any other for a block.
    bool is_carrier() const
    {
        constexpr double carrier_time = 15; // a correlation time, of the 24 samples that a tone has
        return signal.correlation_time() > carrier_time;
    }

    /// Whether it has been silent for longer than a short fade or a gap between symbols.
    bool is_dormant() const { return silent_for >= 1024; }
};

/// The track on each port, or null.
using held_tracks = std::vector<const source_track*>;

} // namespace gr::sparsefusion
