#pragma once

#include "emitters/finder.h"
#include "emitters/tracker.h"

namespace gr::sparsefusion::events {

/// The filter for a track's signal: 99% of its power and a margin, short of its neighbours.
passband signal_filter(const block& now, const track& heard, const tracker& others);

/// A track's signal through the weights that cut_out would use. `tuned` has the rows for `when`.
matrix<sample> beamed(const block& now, const track& heard, const tracker& others,
                      const scene& tuned, const span& when);

/// Measures a complete track and cuts its signal out of the band. Wherever another transmission
/// starts or stops, the weights change to the best for those that are then on.
transmission cut_out(const block& now, const track& ended, const tracker& others,
                     const finder_settings& settings);

} // namespace gr::sparsefusion::events
