#pragma once

#include <gnuradio/sparsefusion/classifier.h>

#include <functional>

namespace gr::sparsefusion::classification {

/// Each example's class, numbered as in model::labels().
std::vector<size_t> class_numbers(const model& taught);

/// Per class, the number of its examples, and their total weight.
std::vector<double> class_sizes(const std::vector<size_t>& classes);
std::vector<double> class_weights(const model& taught);

/// Each example's weight over the mean of its class's.
std::vector<double> weights_within_classes(const model& taught);

/// An example that is explained as if it were new.
struct held_out {
    size_t example;
    /// The examples that it may not use, itself included, in order.
    std::shared_ptr<const std::vector<size_t>> hidden;
};

/// Explains events by a model's examples, through one kernel. It fills in a verdict's support,
/// residuals, nearest class and strangeness, and leaves the label and score to its caller.
class explainer
{
public:
    /// Takes the kernel, standardization and widths from `settings`. One made for a sparsity
    /// of 1 serves no other.
    static std::unique_ptr<explainer> make(const model& taught,
                                           const classifier_settings& settings);
    virtual ~explainer() = default;

    /// Events of `size` numbers, with the weights, sparsity and ridge of `settings`.
    virtual std::vector<verdict> explain(const double* features, size_t count, size_t size,
                                         const classifier_settings& settings, size_t threads,
                                         bool per_view) const = 0;

    /// Takes an index among the held-out examples and its verdict, and returns whether to go on.
    using reporter = std::function<bool(size_t, const verdict&)>;

    /// Explains them in turn, with the weights, sparsity and ridge of `settings`.
    virtual void explain_held_out(const std::vector<held_out>& cases,
                                  const classifier_settings& settings,
                                  const reporter& report) const = 0;

    /// The class that is most like the example in one view.
    virtual std::optional<size_t> nearest_class(const held_out& tried, size_t view) const = 0;
};

} // namespace gr::sparsefusion::classification
