#pragma once

#include "emitters/block.h"
#include "emitters/signal_subspace.h"
#include "separation/estimation/estimator.h"

namespace gr::sparsefusion::events {

/// The emitters in one band of one block.
struct resolution_in_space {
    std::vector<response> emitters;

    /// A stretch of the block, and who is on in it.
    struct segment {
        span values; ///< columns of `rows`; the whole block if there are none
        std::vector<size_t> members;
        std::vector<double> powers; ///< as ratios to the noise
        bool is_crowded = false;
    };
    /// One segment, if one matrix separates all emitters throughout the block.
    std::vector<segment> segments;

    /// Otherwise, the scaled channels through `filter`, over the block's `heard` samples.
    std::optional<passband> filter;
    matrix<sample> rows;
};

/// Finds the columns of the emitters in a band, from those that were there before.
///
/// Mostly the known columns and at most one new one explain the block's covariance, and that is
/// all. If they do not, the block is walked through in short segments, so that only what meets
/// counts against the antennas. An emitter that comes alone is found by regression. Those that come
/// together are parted by joint diagonalization.
class resolver
{
public:
    resolution_in_space resolve(const block& now, const span& bins, std::vector<response> known);

private:
    using segment = resolution_in_space::segment;

    void walk(const block& now, const span& bins, resolution_in_space& result);

    /// Adds the emitters that `members` leave unexplained, and refines all. `values` are the
    /// columns of the rows that may be used to part them.
    template <class Stretch>
    void complete(const occupied_subspace& subspace, resolution_in_space& result, segment& here,
                  const Stretch& values);

    estimator<sample> d_estimator{ { method::automatic } };
};

} // namespace gr::sparsefusion::events
