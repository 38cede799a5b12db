#pragma once

#include "separation/estimation/components.h"
#include "separation/tracking/source_memory.h"

#include <cstdint>

namespace gr::sparsefusion {

/// What is known of a port and of its source. W is double or its complex.
template <class W>
struct port_state {
    /// How the channels hear the source: about 1 in magnitude, so that the output has the
    /// level at which they hear it. Empty until the port is first used.
    column<W> mixing;
    /// output = weightsᵀ · channels, and weightsᵀ · mixing = 1.
    column<W> weights;
    double power = 0; ///< of the output, when last live
    bool live = false;
    component_traits kind;
    /// That of the source that last held the port.
    source_memory source;
    /// For so many more of its updates that source counts as moving, so that after a pause it
    /// is expected with another column.
    int moving_for = 0;
    /// While the channel moves: the number of the port's track, or 0, and the phase by which
    /// its output is turned.
    uint64_t track = 0;
    W turn = 1;
    /// The last update in which a source held the port. Noise that fills it does not count.
    uint64_t last_heard = 0;
    /// How far the last solution lay from the weights before it.
    column<W> last_step;
};

} // namespace gr::sparsefusion
