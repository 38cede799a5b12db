#pragma once

#include "detection/peaks.h"

namespace gr::sparsefusion::events {

/// The power of a keyed signal in a slice ranges this widely, from one short pulse to a long one.
constexpr float keying_range = 30;

/// Peaks of like frequency and level, followed through time and across short pauses.
struct track {
    band where;
    span when;           ///< slices, from its first peak to its last
    float strongest = 0; ///< the most power in one slice
    float level = 0;     ///< the same, fading with each later peak
    float usual = 0;     ///< the running mean of the power
    float density = 0;   ///< the running mean of the density
    int steady_run = 0;  ///< slices in a row at the usual power; stops counting once it is steady
    bool continues = false; ///< its earlier part has been reported
    bool was_seen_to_start = false;

    track(const peak& first, int64_t slice);

    /// Whether it has held one level for a while, as a spur or a continuous signal does.
    bool is_steady() const;

    /// Whether it is steady and wide, and the other so narrow and dense that it is another signal.
    bool lies_under(const track& other) const;

    void add(const peak& next, int64_t slice, int bins);
    void absorb(const track& other, int bins);
};

/// The most tracks that are followed at once.
constexpr size_t most_tracks = 256;

/// Gives a peak to the track that it continues, or starts one. Tracks that it bridges become one.
void follow(std::vector<track>& tracks, const peak& next, int64_t slice, int bins);

} // namespace gr::sparsefusion::events
