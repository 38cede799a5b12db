#pragma once

#include "classifier/explainer.h"

namespace gr::sparsefusion::classification {

/// The mean kernel, a nearest-centroid rule. In each view a class of n examples with the mean m has
/// the similarity exp(−(‖y − m‖² + (1 − 1/n) σ²) / width), where σ² is the pooled variance, and n
/// is 1 for a class of one group. Where examples differ from their class by noise alone, that
/// averages out more of it than any pursuit, at the cost of one example per class.
std::unique_ptr<explainer> explainer_by_class_means(const model& taught,
                                                    const classifier_settings& settings);

} // namespace gr::sparsefusion::classification
