#pragma once

#include "emitters/scene.h"
#include "emitters/signal_subspace.h"

namespace gr::sparsefusion::events {

/// Each segment's subspace; nothing where there is only noise.
using segment_subspaces = std::vector<std::optional<occupied_subspace>>;

/// Calls `resolve` on each spell of a scene, side by side, and puts the results together again.
///
/// A spell is a scene of its own. It follows more than `memory` segments of noise, in which every
/// emitter is forgotten. The first spell has the known emitters, and reaches past segment `start`.
void resolve_spells(const team& threads, scene& whole, segment_subspaces subspaces, int64_t start,
                    int64_t memory,
                    const std::function<void(scene&, const segment_subspaces&)>& resolve);

} // namespace gr::sparsefusion::events
