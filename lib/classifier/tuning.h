#pragma once

#include "classifier/cross_validation.h"

namespace gr::sparsefusion::classification {

/// Chooses what the options leave open, from a grid of candidates; there must be an example.
///
/// Each candidate names the held-out examples. It replaces the choice so far if McNemar's test
/// finds it better, or if it needs no pursuit, makes no mistake and keeps the classes further
/// apart.
///
/// Returns the choice's validation among all the examples. The threshold is not set.
validation choose_settings(const model& taught);

} // namespace gr::sparsefusion::classification
