#pragma once

#include "emitters/resolver.h"
#include "emitters/tracker.h"

namespace gr::sparsefusion::events {

/// Parts complete tracks again from those that they came and went with.
///
/// A block's edge may have cut a short collision, and left joint diagonalization few samples, or
/// some of the next collision's. Now that the edges are known, it is given just the right ones.
void part_again(const block& now, const std::vector<track*>& complete, std::vector<track>& open,
                resolver& columns);

} // namespace gr::sparsefusion::events
