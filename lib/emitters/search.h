#pragma once

#include "emitters/resolver.h"
#include "emitters/tracker.h"

namespace gr::sparsefusion::events {

/// Finds the fragments in a block. `total` has the mean power of its channels.
///
/// One antenna is one beam on the whole band. With an array, each lobe of the total is resolved
/// into emitters, and each emitter's beam is then listened to as one antenna would be.
std::vector<novelty> search(const block& now, power_plane total, resolver& columns, tracker& tracks,
                            shedding& shed);

} // namespace gr::sparsefusion::events
