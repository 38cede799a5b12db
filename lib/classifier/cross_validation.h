#pragma once

#include "classifier/explainer.h"

#include <cmath>

// Leave-one-group-out cross-validation of a model on its own examples.
namespace gr::sparsefusion::classification {

/// Examples that play a new event of a known class: each hides its whole group. Only those whose
/// class has another group qualify.
std::vector<held_out> leave_group_out(const model& taught);

/// Examples that play a stranger: each hides its whole class. None if there is one class.
std::vector<held_out> leave_class_out(const model& taught);

/// 0 to count - 1, shuffled alike on every platform, which std::shuffle does not promise.
std::vector<size_t> scattered(size_t count);

/// Per class, how many groups its examples come from.
std::vector<size_t> groups_per_class(const model& taught);

/// At most `most` of the examples, with the classes in proportion but two of each first.
model thinned(const model& taught, size_t most);

/// How some settings did on the held-out examples.
struct validation {
    classifier_settings settings;
    std::shared_ptr<const classification::explainer> explainer;
    std::vector<held_out> cases; ///< those named wrongly come first
    size_t mistakes = 0;
    /// The mistakes by their examples' weights. Those are scaled to add up to the
    /// effective number of examples, (Σw)² / Σw² (Kish 1965).
    double lost = 0, mean_weight = 1;
    std::vector<verdict> verdicts; ///< one per case
};

/// Tries `settings` on the cases in turn, and stops once it has lost `enough`. An earlier
/// validation's cases have the hardest first, so among those most hopeless settings stop early.
validation validate(const model& taught, const classifier_settings& settings,
                    std::shared_ptr<const explainer> tried, const std::vector<held_out>& cases,
                    double enough = HUGE_VAL);

/// Per view, how often it alone names a held-out example, beyond what guessing does.
std::vector<double> view_merits(const model& taught, const validation& held);

} // namespace gr::sparsefusion::classification
