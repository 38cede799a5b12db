#pragma once

#include "classifier/contest.h"

namespace gr::sparsefusion::classification {

/// Chooses what the options leave open, by leave-one-out on the examples, of which there must be
/// at least one. The contest that it returns is among all of them, and the choice leads it. The
/// threshold is left to stranger_threshold.
contest choose_settings(const model& taught);

} // namespace gr::sparsefusion::classification
