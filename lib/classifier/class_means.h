#pragma once

#include "classifier/explainer.h"

namespace gr::sparsefusion::classification {

/// The mean kernel: a Gaussian of the mean squared distance to all of a class's examples. Where
/// examples differ from their class by noise alone, that averages out more of it than any pursuit,
/// at the cost of one example per class.
std::unique_ptr<explainer> explainer_by_class_means(const model& taught,
                                                    const classifier_settings& settings);

} // namespace gr::sparsefusion::classification
