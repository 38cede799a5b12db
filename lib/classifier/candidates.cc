#include "classifier/candidates.h"

#include "classifier/embedding.h"
#include "classifier/rehearsal.h"

#include <algorithm>
#include <numeric>

namespace gr::sparsefusion::classification {
namespace {

/// Per view, the mean squared distance between examples. Where they are all alike, the view's own
/// size is the only scale there is.
std::vector<double> natural_widths(const std::vector<view_statistics>& views, bool standardized)
{
    std::vector<double> widths;
    for (const auto& view : views) {
        const double spread = view.spread(standardized);
        const double energy =
            std::inner_product(view.means.begin(), view.means.end(), view.means.begin(), 0.0);
        widths.push_back(spread > 1e-290 ? spread : energy > 1e-290 ? energy : 1);
    }
    return widths;
}

} // namespace

std::vector<double> summing_to_one(std::vector<double> weights)
{
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights)
        weight /= total;
    return weights;
}

classifier_settings with_sparsity(classifier_settings settings, size_t sparsity)
{
    settings.sparsity = sparsity;
    return settings;
}

classifier_settings by_means(classifier_settings settings)
{
    settings.kernel = kernel_type::mean;
    return with_sparsity(settings, 1);
}

classifier_settings by_pursuit(classifier_settings means, size_t sparsity)
{
    means.kernel = kernel_type::gaussian;
    return with_sparsity(means, sparsity);
}

classifier_settings broadened(classifier_settings settings)
{
    settings.ridge = 3;
    return with_sparsity(settings, std::min<size_t>(3 * settings.sparsity, 30));
}

std::vector<classifier_settings> candidate_spaces(const model& taught)
{
    const auto& options = taught.options;
    std::vector<view_statistics> views;
    for (size_t q = 0; q < taught.view_sizes.size(); ++q)
        views.emplace_back(taught, q);

    classifier_settings space;
    // One example per class leaves nothing to average over; with more, rivals take places too.
    space.sparsity =
        options.sparsity.value_or(std::min<size_t>(4 * typical_group_count(taught) - 3, 15));
    space.ridge = options.ridge.value_or(0.5);
    space.weights = options.weights;
    space.weights.resize(views.size(), 1);
    space.weights = summing_to_one(space.weights);

    // Complex events usually have an arbitrary gain and phase, which the linear kernel ignores.
    std::vector kernels{ kernel_type::gaussian, kernel_type::linear };
    if (taught.is_complex)
        std::swap(kernels[0], kernels[1]);
    if (options.kernel)
        kernels = { *options.kernel };
    std::vector<classifier_settings> spaces;
    for (const auto kernel : kernels)
        for (const bool standardize : { !taught.is_complex, taught.is_complex }) {
            if (options.standardize.value_or(standardize) != standardize)
                continue;
            space.kernel = kernel;
            space.standardize = standardize;
            space.widths =
                options.widths.empty() ? natural_widths(views, standardize) : options.widths;
            spaces.push_back(kernel == kernel_type::mean ? by_means(space) : space);
        }
    return spaces;
}

} // namespace gr::sparsefusion::classification
