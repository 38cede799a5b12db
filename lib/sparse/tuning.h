#pragma once

#include <gnuradio/sparsefusion/model.h>

namespace gr::sparsefusion::sparse {

/// Chooses what the options leave open, from the examples alone. There must be at least one.
classifier_settings choose_settings(const model& taught);

} // namespace gr::sparsefusion::sparse
