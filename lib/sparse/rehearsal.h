#pragma once

#include "sparse/explainer.h"

// Trials of a model on its own examples, from which its settings are chosen.
namespace gr::sparsefusion::sparse {

/// The examples, thinned to at most `most`, with every class kept at two or more where it has them.
model thinned(const model& taught, size_t most);

/// Examples that play a new event of a known class: each hides its whole group. Only those whose
/// class has another group qualify.
std::vector<explainer::probe> known_probes(const model& taught);

/// Examples that play a stranger: each hides its whole class. None if there is one class.
std::vector<explainer::probe> stranger_probes(const model& taught);

/// How many times further the nearest other class is than a probe's own, in squared distance, for
/// the probe where that is least. Above 1 if the nearest example names every probe rightly; 0 if
/// there are no probes.
double least_margin(const model& taught, const explainer& space,
                    const classifier_settings& settings);

/// How many groups the median class has.
size_t typical_group_count(const model& taught);

} // namespace gr::sparsefusion::sparse
