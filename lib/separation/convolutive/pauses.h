#pragma once

#include "separation/convolutive/descent.h"

// Sources that are told apart by their pauses alone, such as packets of OFDM (Pham and Cardoso
// 2001). Any filtered copy of such a source has the same pauses, so descending on a contrast would
// leave its spectrum to chance. These steps change a filter only where it lets others through.
namespace gr::sparsefusion::convolutive {

/// Where a source pauses, its block's covariance loses a dimension.
struct quiet_block {
    Index index;
    /// The filter of one tap that is quietest there, and its power over the block's mean axis.
    multichannel_filter filter;
    double share;
};

/// Every block of the stack's columns, quietest first.
std::vector<quiet_block> quiet_blocks(const delay_stack& stack, Index block);

/// One step of inverse iteration, w ← V⁻¹ w. V is the covariance, plus that of each of `contrast`'s
/// blocks times its weight. As no sample counts for less
/// than 1, a step magnifies nothing.
void quieten_pauses(delay_stack& stack, const envelope_contrast& contrast,
                    const column<double>& weights, equalizer& moving);

} // namespace gr::sparsefusion::convolutive
