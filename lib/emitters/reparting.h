#pragma once

#include "emitters/resolver.h"
#include "emitters/tracker.h"

namespace gr::sparsefusion::events {

/// Resolves again the short collisions, such as those in a slot, in which a track that is due lay.
///
/// A block's edge may have cut one, and left joint diagonalization few samples, or some of the next
/// slot's. Now that the silence on both sides can be seen, it is given just the right ones, and
/// what it finds there replaces what the blocks found.
void part_again(const block& now, tracker& tracks, bool all, resolver& columns);

} // namespace gr::sparsefusion::events
