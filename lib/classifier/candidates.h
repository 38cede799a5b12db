#pragma once

#include <gnuradio/sparsefusion/model.h>

// The settings that tuning chooses among.
namespace gr::sparsefusion::classification {

/// The ways of comparing views that the options allow. The first is the default.
std::vector<classifier_settings> candidate_spaces(const model& taught);

classifier_settings with_sparsity(classifier_settings settings, size_t sparsity);

/// The same distances, to the classes' means or again to the examples.
classifier_settings by_means(classifier_settings settings);
classifier_settings by_pursuit(classifier_settings means, size_t sparsity);

/// Spreads the fit over many examples, which averages out noise that rivals the classes' distance.
classifier_settings broadened(classifier_settings settings);

std::vector<double> summing_to_one(std::vector<double> weights);

} // namespace gr::sparsefusion::classification
