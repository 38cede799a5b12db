#pragma once

#include "separation/tracking/source_track.h"

#include <vector>

namespace gr::sparsefusion {

/// How the tracks moved during one window. A turn is the squared sine of the angle between a
/// column and what it was, averaged by their powers over the tracks that lasted.
class motion_record
{
public:
    /// Takes the tracks as they are before the window, and then after each block.
    void add(const std::vector<source_track>& tracks, Eigen::Index length);

    /// Whether a source started or stopped.
    bool has_edges() const { return d_has_edges; }

    /// Whether the columns turned by more than their errors, between two edges. Across one, a
    /// track may have passed to another source.
    bool has_turned() const;

    /// Whether they did so in most parts of the window, which one sudden change does not make them.
    bool turns_steadily() const;

private:
    std::vector<source_track> d_first, d_part_start;
    Eigen::Index d_part_length = 0;
    double d_turn = 0, d_earlier_turn = 0; ///< since the last edge, and the most before it
    int d_votes = 0;                       ///< parts that turned, less those that held still
    bool d_has_edges = false;
};

} // namespace gr::sparsefusion
