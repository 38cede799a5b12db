#pragma once

#include "emitters/track.h"

// Whether two tracks are one transmission: a transmitter's tones, sidebands, clicks and harmonics
// each make a lobe of their own.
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

/// Pearson's correlation of two powers about their local means, and its score by the
/// self-normalized sum of the batches' covariances, which is standard normal for independent
/// signals.
struct dependence {
    double correlation = 0;
    double score = 0;
    double batches = 0;

    dependence() = default;
    dependence(const row_array& a, const row_array& b, Eigen::Index batch);
};

} // namespace gr::sparsefusion::events
