#include "sparse/tuning.h"

#include "sparse/explainer.h"
#include "sparse/view_space.h"

#include <algorithm>
#include <numeric>

namespace gr::sparsefusion::sparse {

classifier_settings choose_settings(const model& taught)
{
    const auto& options = taught.options;
    classifier_settings settings;
    settings.sparsity = options.sparsity.value_or(3);
    settings.kernel = options.kernel.value_or(kernel_type::gaussian);
    settings.standardize = options.standardize.value_or(true);
    settings.ridge = 0.05;
    settings.weights = options.weights;
    settings.weights.resize(taught.view_sizes.size(), 1);
    const double total = std::accumulate(settings.weights.begin(), settings.weights.end(), 0.0);
    for (size_t q = 0; q < taught.view_sizes.size(); ++q) {
        const double spread = view_statistics(taught, q).spread(settings.standardize);
        settings.widths.push_back(spread > 0 ? spread : 1);
        settings.weights[q] /= total;
    }

    // Halfway from a perfect fit to the typical fit of an example by the other classes.
    const auto classes = class_numbers(taught);
    std::vector<explainer::probe> probes;
    for (size_t i = 0; i < classes.size(); i += 1 + classes.size() / 200) {
        probes.push_back({ i, {} });
        for (size_t j = 0; j < classes.size(); ++j)
            if (classes[j] == classes[i])
                probes.back().hidden.push_back(j);
    }
    std::vector<double> residuals;
    explainer::make(taught, settings)
        ->rehearse(probes, settings, [&](size_t, size_t sparsity, const verdict& result) {
            if (sparsity == settings.sparsity)
                residuals.push_back(result.residuals[result.nearest]);
        });
    std::sort(residuals.begin(), residuals.end());
    settings.threshold = std::clamp(0.75 * residuals[residuals.size() / 2], 0.01, 0.99);
    return settings;
}

} // namespace gr::sparsefusion::sparse
