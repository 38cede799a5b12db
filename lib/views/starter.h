#pragma once

#include <gnuradio/sparsefusion/model.h>

namespace gr::sparsefusion::views {

/// The model named "common": simulated examples of ten kinds of modulation, in the view "family".
model starter_model();

} // namespace gr::sparsefusion::views
