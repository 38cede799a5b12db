#pragma once

#include "classifier/cross_validation.h"

namespace gr::sparsefusion::classification {

/// Chooses what the options leave open, from a grid of candidates; there must be an example.
///
/// Each candidate judges the held-out examples twice: without their group, as known events, and
/// without their class, as strangers. Then cost = mistakes + 20 · confusion, and it replaces the
/// choice so far if that is lower by half a standard error, √cost / 2 (Breiman and others 1984).
///
/// Returns the choice's validation among all the examples. The threshold is not set.
validation choose_settings(const model& taught);

} // namespace gr::sparsefusion::classification
