#pragma once

#include "classifier/explainer.h"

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
    std::vector<verdict> verdicts; ///< one per case
};

/// McNemar's statistic (1947), in standard errors, from the cases that only a challenger names
/// rightly (wins) and those that only its rival does (losses).
double mcnemar(double wins, double losses);

/// Per example, its class and what it counts for in McNemar's test: its weight, scaled so that the
/// statistic keeps a variance of about 1 (Kish 1965).
struct truths {
    explicit truths(const model& taught);

    /// What a validation's mistakes count for.
    double lost_by(const validation& tried) const;

    std::vector<size_t> classes;
    std::vector<double> counts;
};

/// Takes the most wins and the fewest losses that are still possible, and the mistakes so far.
using stays_in_race = std::function<bool(double wins, double losses, size_t mistakes)>;

/// Tries `settings` on the rival's cases, and gives nothing as soon as `goes_on` says no. The
/// rival's mistakes come first, so most hopeless settings cost few cases.
std::optional<validation> race(const truths& truth, const classifier_settings& settings,
                               std::shared_ptr<const explainer> tried, const validation& rival,
                               const stays_in_race& goes_on);

/// Tries `settings` on all the cases.
validation validate(const model& taught, const classifier_settings& settings,
                    std::shared_ptr<const explainer> tried, std::vector<held_out> cases);

} // namespace gr::sparsefusion::classification
