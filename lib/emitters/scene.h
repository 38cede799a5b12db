#pragma once

#include "emitters/block.h"

namespace gr::sparsefusion::events {

/// Those that were on when a block began, and those that may come back.
struct known_emitters {
    std::vector<response> active, silent;
};

/// The emitters in one band of one block, and when each is on.
struct scene {
    std::vector<response> emitters;

    /// A stretch of the block, and who is on in it.
    struct segment {
        span values; ///< columns of `rows`; the whole block if there are none
        std::vector<size_t> members;
        std::vector<double> powers; ///< as ratios to the noise
        bool is_crowded = false;

        bool has(size_t emitter) const
        {
            return std::find(members.begin(), members.end(), emitter) != members.end();
        }
    };
    std::vector<segment> segments;

    /// The segments are shorter than a frame, and too short to part their emitters well.
    bool is_of_packets = false;

    /// Whether one matrix separates all the emitters throughout the block.
    bool is_whole() const { return segments.front().values.length() == 0; }

    /// The scaled channels through `filter`, over the block's `heard` samples, if they were needed.
    std::optional<passband> filter;
    matrix<sample> rows;

    void load_rows(const block& now, const span& bins)
    {
        if (!filter)
            load_rows(now, passband(now.past, bins, usual_slope));
    }

    void load_rows(const block& now, const passband& through)
    {
        rows = tune(now.past, filter.emplace(through), now.heard);
        const double noise = now.noise_in(*filter);
        for (Eigen::Index channel = 0; channel < rows.rows(); ++channel)
            rows.row(channel) *= static_cast<float>(now.gains[channel] / std::sqrt(noise));
    }

    /// Wᴴ x over some columns of the rows, with a row per column of W.
    matrix<sample> outputs(const spatial_matrix& weights, const span& values) const;

    spatial_matrix covariance(const span& values) const;
};

} // namespace gr::sparsefusion::events
