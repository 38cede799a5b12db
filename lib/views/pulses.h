#pragma once

#include "detection/series.h"

namespace gr::sparsefusion::views {

using events::series;

/// A stretch in which something is on, in samples with their fractions.
struct run {
    double begin;
    double end;

    double length() const { return end - begin; }
};

/// The time in gaps shorter than `longest`, over the time in runs.
double gap_share(const std::vector<run>& runs, double longest);

/// Where `values` are above `middle`, given that they go on to clear it by `margin`.
std::vector<run> runs_above(const series& values, float middle, float margin);

/// Where a smoothed magnitude is above half its level while on. The dips that noise or a linear
/// modulation leave in it are bridged. `resolution` is the samples per independent value.
std::vector<run> find_pulses(const series& envelope, double resolution);

/// The number of pulses in each packet. Packets are parted by the longest gaps, if those stand out.
std::vector<size_t> packet_sizes(const std::vector<run>& pulses);

} // namespace gr::sparsefusion::views
