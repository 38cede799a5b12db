#pragma once

#include "classifier/cross_validation.h"

namespace gr::sparsefusion::classification {

/// The verdicts on examples with their whole class held out.
std::vector<verdict> verdicts_on_strangers(const model& taught, const validation& held);

/// The share of the pairs of a known event and a stranger in which the known one is no less
/// strange: 1 less the area under the ROC curve (Hanley and McNeil 1982). 0 if there is no pair.
double confusion(const std::vector<verdict>& known, const std::vector<verdict>& strangers);

/// The strangeness that parts known events from strangers under the chosen settings. Examples play
/// the first with their group held out, and the second with their class held out.
/// With their 97th and 20th percentiles k and s, it is max(k, ((√k + √s) / 2)²).
double stranger_threshold(const model& taught, const validation& chosen);

} // namespace gr::sparsefusion::classification
