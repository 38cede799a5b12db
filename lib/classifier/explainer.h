#pragma once

#include <gnuradio/sparsefusion/classifier.h>

#include <functional>

namespace gr::sparsefusion::classification {

/// Each example's class, numbered as in model::labels().
std::vector<size_t> class_numbers(const model& taught);

/// Explains events by a model's examples, through one kernel. It fills in a verdict's support,
/// residuals, nearest class and strangeness, and leaves the label and score to its caller.
class explainer
{
public:
    /// Takes the kernel, standardization and widths from `settings`.
    static std::unique_ptr<explainer> make(const model& taught,
                                           const classifier_settings& settings);
    virtual ~explainer() = default;

    /// With the weights, sparsity and ridge of `settings`.
    virtual std::vector<verdict> explain(const double* features, size_t count,
                                         const classifier_settings& settings, size_t threads,
                                         bool per_view) const = 0;

    /// An example that is explained as if it were new.
    struct probe {
        size_t example;
        /// The examples that it may not use, itself included. Probes of one class share them.
        std::shared_ptr<const std::vector<size_t>> hidden;
    };

    /// Takes a probe's index and its verdict, and returns whether to go on.
    using reporter = std::function<bool(size_t, const verdict&)>;

    /// Explains the probes in turn, with the weights, sparsity and ridge of `settings`.
    virtual void rehearse(const std::vector<probe>& probes, const classifier_settings& settings,
                          const reporter& report) const = 0;

    /// The class that is most like the probe in one view.
    virtual std::optional<size_t> nearest_class(const probe& tried, size_t view) const = 0;
};

} // namespace gr::sparsefusion::classification
