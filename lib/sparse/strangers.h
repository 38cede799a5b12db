#pragma once

#include "sparse/explainer.h"

namespace gr::sparsefusion::sparse {

/// The strangeness that parts known events from strangers, from rehearsals of both on the examples.
double stranger_threshold(const model& taught, const explainer& fitted,
                          const classifier_settings& settings);

} // namespace gr::sparsefusion::sparse
