#pragma once

#include "separation/statistics/conditions.h"

#include <optional>
#include <vector>

namespace gr::sparsefusion {

/// See the separator and canceller blocks.
struct stream_settings {
    Eigen::Index channels = 1;
    Eigen::Index sources = 0;
    method condition = method::automatic;
    Eigen::Index window = 16384;
    bool align = true;
    Eigen::Index taps = 0;
    bool causal = false;
    bool idle_noise = false;
    bool finds_edges = false;
    /// If set, the outputs are the channels less the sources on these ports; or, if it is empty,
    /// less the first `sources`, or all that is well above the noise.
    std::optional<std::vector<int>> cancelled = {};

    Eigen::Index ports() const { return sources > 0 ? sources : channels; }
    Eigen::Index outputs() const { return cancelled ? channels : ports(); }

    /// With the cancelled ports spelt out. Throws std::invalid_argument for bad settings.
    stream_settings checked(bool complex_samples) const;
};

} // namespace gr::sparsefusion
