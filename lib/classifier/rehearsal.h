#pragma once

#include "classifier/explainer.h"

// Trials of a model on its own examples, from which its settings are chosen.
namespace gr::sparsefusion::classification {

inline bool names(const verdict& result, size_t class_number)
{
    return !result.support.empty() && result.nearest == class_number;
}

/// The examples, thinned to at most `most`, with every class kept at two or more where it has them.
model thinned(const model& taught, size_t most);

/// Examples that play a new event of a known class: each hides its whole group. Only those whose
/// class has another group qualify.
std::vector<explainer::probe> known_probes(const model& taught);

/// Examples that play a stranger: each hides its whole class. None if there is one class.
std::vector<explainer::probe> stranger_probes(const model& taught);

/// Whether known probes can come from every class that has more than one example.
bool probes_cover_classes(const model& taught);

/// Per probe, the squared distance in widths to its nearest example, or class for the mean kernel.
std::vector<double> nearest_distances(const explainer& space,
                                      const std::vector<explainer::probe>& probes,
                                      classifier_settings settings);

/// How many times further the nearest other class is than a probe's own, in squared distance, for
/// the probe where that is least. 0 unless there are probes, and the nearest example names them all
/// rightly.
double least_margin(const model& taught, const explainer& space, classifier_settings settings);

/// How many groups the median class has.
size_t typical_group_count(const model& taught);

} // namespace gr::sparsefusion::classification
