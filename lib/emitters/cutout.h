#pragma once

#include "emitters/finder.h"
#include "emitters/tracker.h"

namespace gr::sparsefusion::events {

/// Measures a complete track and cuts its signal out of the band. Wherever another transmission
/// starts or stops, the weights change to the best for those that are then on.
transmission cut_out(const block& now, const track& ended, const tracker& others,
                     const finder_settings& settings);

} // namespace gr::sparsefusion::events
