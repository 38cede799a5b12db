#pragma once

#include "classifier/cross_validation.h"

namespace gr::sparsefusion::classification {

/// The strangeness that parts known events from strangers under the chosen settings. Examples play
/// the first with their group held out, and the second with their class held out.
/// With their 97th and 20th percentiles k and s, it is max(k, ((√k + √s) / 2)²).
double stranger_threshold(const model& taught, const validation& chosen);

} // namespace gr::sparsefusion::classification
