#pragma once

#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/model.h>

#include <memory>

namespace gr::sparsefusion {

/// What a classifier makes of one event, and why.
struct verdict {
    /// The nearest class. Empty for a stranger, and when there was nothing to compare: no examples,
    /// or no view.
    std::optional<std::string> label;
    /// From 0 to 1: how well that class explains the event. Strangers score under 0.5.
    double score = 0;
    /// The nearest class, even of a stranger, as an index into classifier::labels().
    size_t nearest = 0;
    /// What the threshold is held against: that class's residual, or what its best example leaves
    /// on its own if that is less. So a new class is not crowded out by a large neighbour. With the
    /// mean kernel, the residual times its squared ratio to the other classes' average.
    double strangeness = 1;
    /// Per class, the share of the event that its examples leave unexplained, weighted over views.
    std::vector<double> residuals;
    /// The same before weighting, at [class * views + view]. NaN for a view that was not used.
    std::vector<double> view_residuals;
    /// The examples that the pursuit chose, in order, as indices into model::examples.
    std::vector<size_t> support;
    /// Of those in the nearest class, the one that is most like the event.
    std::optional<size_t> example;
    /// Per view, what that example leaves unexplained on its own; with the mean kernel, what its
    /// class does. NaN where either lacks the view.
    std::vector<double> example_residuals;
};

/// Names events by multi-task SOMP over a model's examples.
///
/// A classifier never changes, is cheap to copy, and may be used from many threads at once. To
/// learn more, add to a copy of taught() and make another, or use live_classifier.
class SPARSEFUSION_API classifier
{
public:
    /// Chooses the model's settings from its examples, unless it has them already.
    explicit classifier(model taught);

    /// The model, with its settings filled in if it has examples.
    const model& taught() const;

    /// The classes, in the order of a verdict's residuals.
    const std::vector<std::string>& labels() const;

    /// `features` are laid out as an example's. Missing views are left out of the verdict.
    verdict classify(const std::vector<double>& features) const;

    /// Classifies `count` events, whose features follow each other. Much faster per event.
    /// The verdicts do not depend on `threads`; 0 takes every core. Without `per_view` they have no
    /// view_residuals, which saves memory, and may have no example_residuals. `size` is for series:
    /// the numbers in each event, if they are not as many as in an example.
    std::vector<verdict> classify(const double* features, size_t count, size_t threads = 1,
                                  bool per_view = true, size_t size = 0) const;

    /// Per class, a probability: a softmax of the residuals, fitted to held-out examples.
    std::vector<double> probabilities(const verdict& named) const;

private:
    struct state;
    std::shared_ptr<const state> d_state;
};

} // namespace gr::sparsefusion
