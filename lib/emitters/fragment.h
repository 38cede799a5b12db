#pragma once

#include "detection/spectrum.h"
#include "emitters/scene.h"

namespace gr::sparsefusion::events {

/// What one block heard of a transmission, in one beam and one lobe.
struct fragment {
    span when;      ///< samples
    span counted;   ///< the part of them that no other block counts
    spectrum shape; ///< its mean power over `when`
    occupancy place;
    double power = 0; ///< the shape's total
    double level = 0; ///< the power of its pulses
    response heard;
    beam weights{ 1 };        ///< that it was found with
    bool is_unbroken = false; ///< it was on throughout the block
    bool is_crowded = false;
    bool is_pedestal = false; ///< see pedestal.h
    bool is_polished = false; ///< its column was fitted to its own edges and pulses

    /// Whether it is off for over a third of its time.
    bool is_keyed() const { return 3 * power < 2 * level; }
    double energy() const { return power * static_cast<double>(counted.length()); }
};

/// The fragments in a signal that came out of `filter`, and whose first value is the stream's value
/// `first`. `noise` has the power of all else in each value, and `background` its mean spectrum.
/// `base` gives their response.
std::vector<fragment> fragments_in(const block& now, const samples& values, int64_t first,
                                   const passband& filter, const row_array& noise,
                                   const row_array& background, const fragment& base);

/// Each emitter's fragments, when they take turns too quickly for one beam each: its weights then
/// change from segment to segment.
std::vector<fragment> fragments_in(const block& now, const scene& resolved);

} // namespace gr::sparsefusion::events
