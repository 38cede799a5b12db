#pragma once

#include "classifier/cross_validation.h"

namespace gr::sparsefusion::classification {

/// Names raw series by a ridge regression on their series_features. A class's residual is 1 less
/// its score. The strangeness comes from the distance to the nearest example of the winning class.
std::unique_ptr<explainer> explainer_of_series(const model& taught,
                                               const classifier_settings& settings);

/// As choose_settings. Series leave nothing to choose.
validation validate_series(const model& taught);

} // namespace gr::sparsefusion::classification
