#pragma once

#include "detection/series.h"

namespace gr::sparsefusion::events {

/// Follows the constant that a receiver adds to a channel, which is its spike at 0 Hz.
///
/// It is a Kalman filter on the mean, behind a χ² gate. A carrier that is keyed on at 0 Hz moves
/// the mean out of the gate, and so is kept.
class receiver_offset
{
public:
    /// Takes the means of the next block's parts, and returns the offset to subtract from it.
    sample update(const samples& means);

private:
    std::complex<double> d_value;
    double d_variance = -1; ///< negative before the first block
    int d_blocks_outside = 0;
};

} // namespace gr::sparsefusion::events
