#pragma once

#include <gnuradio/sparsefusion/model.h>

namespace gr::sparsefusion::sparse {

/// Chooses what the options leave open, by leave-one-out on the examples, of which there must be
/// at least one. The threshold is left to stranger_threshold.
classifier_settings choose_settings(const model& taught);

} // namespace gr::sparsefusion::sparse
