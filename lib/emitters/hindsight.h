#pragma once

#include "emitters/resolver.h"
#include "emitters/tracker.h"

// A block holds few independent values of a narrow signal. Two that share a band are then
// correlated by chance, which leaves the weaker's column off by
//
//     sin² ≈ (the stronger's power / the weaker's) / the independent values,
//
// and following them from block to block does not mend that, since any rotation of two signals is
// as uncorrelated as they are.
namespace gr::sparsefusion::events {

/// Parts such signals again on all the time of a track that is due, and corrects the columns and
/// levels of the tracks that shared it.
void part_in_hindsight(const block& now, tracker& tracks, bool all, resolver& columns);

} // namespace gr::sparsefusion::events
