#pragma once

#include "emitters/track.h"

// Track association: whether two tracks are one transmission. A transmitter's tones, sidebands,
// clicks and harmonics each make a lobe of their own.
namespace gr::sparsefusion::events {

enum class relation {
    none,
    part,     ///< the same transmission
    byproduct ///< made of it by the receiver, as harmonics and images are
};

/// Whether the weaker's energy lies mostly within the stronger's time, and comes from its
/// direction. If the stronger `can_grow`, the pieces of a region need only touch.
bool may_be_related(const block& now, const track& strong, const track& weak, bool can_grow);

/// For two that may be related. Unless `is_neighbour`, their waveforms are not compared.
relation relation_of(const block& now, const track& strong, const track& weak, bool is_neighbour);

} // namespace gr::sparsefusion::events
