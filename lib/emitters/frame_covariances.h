#pragma once

#include "emitters/block.h"
#include "emitters/signal_subspace.h"

namespace gr::sparsefusion::events {

/// A band's covariance in each frame of a block, with the noise at I.
class frame_covariances
{
public:
    frame_covariances(const block& now, const span& bins);

    /// That of the frames that hold more than noise, or of all if no single frame shows it.
    /// `spread` is as occupied_subspace takes it.
    occupied_subspace subspace(double spread) const;

    /// Whether no frame holds a packet too short to show in the block's covariance.
    bool all_lie_in(const occupied_subspace& subspace) const;

    /// Whether each quarter of the block has this rank.
    bool keep_rank(Eigen::Index rank) const;

private:
    std::vector<spatial_matrix> d_frames;
    double d_observations; ///< in a frame
};

} // namespace gr::sparsefusion::events
