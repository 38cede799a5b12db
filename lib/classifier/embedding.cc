#include "classifier/embedding.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::sparsefusion::classification {

view_statistics::view_statistics(const model& taught, size_t view)
{
    const size_t parts = taught.is_complex ? 2 : 1;
    const auto sizes = taught.view_sizes.begin();
    first = parts * std::accumulate(sizes, sizes + view, size_t(0));
    size = parts * sizes[view];
    means.resize(size);
    deviations.resize(size);

    double count = 0;
    Eigen::Map<Eigen::ArrayXd> mean(means.data(), size), scatter(deviations.data(), size);
    for (const auto& example : taught.examples) {
        const auto values = Eigen::ArrayXd::Map(&example.features[first], size);
        if (std::isnan(values.sum())) // it lacks the view
            continue;
        const double share = 1 / ++count; // Welford's update, exact for a constant
        scatter += (1 - share) * (values - mean) * (values - mean);
        mean += share * (values - mean);
    }
    for (size_t i = 0; i < size; i += parts) {
        // A complex feature's parts share one scale, or its phase would bend.
        const double squares = (deviations[i] + deviations[i + parts - 1]) / 2;
        const double deviation = std::sqrt(squares / std::max(count - 1, 1.0));
        const bool only_rounding = deviation <= constant_feature * std::abs(means[i]);
        std::fill_n(&deviations[i], parts, only_rounding ? 0 : deviation);
    }
}

double view_statistics::natural_width(bool standardized) const
{
    double variance = 0;
    for (const double deviation : deviations)
        variance += standardized ? deviation > 0 : deviation * deviation;
    constexpr double least_normal = 1e-290; // a width must have an inverse
    const double energy = std::inner_product(means.begin(), means.end(), means.begin(), 0.0);
    return variance > least_normal ? 2 * variance : energy > least_normal ? energy : 1;
}

embedding::embedding(const model& taught, const classifier_settings& settings, size_t view)
    : d_by_distance(settings.kernel != kernel_type::linear)
{
    const view_statistics statistics(taught, view);
    d_first = statistics.first;
    // Centring leaves distances as they are and saves their digits. It would undo the linear
    // kernel's blindness to phase.
    if (d_by_distance || (settings.standardize && !taught.is_complex))
        d_centres = statistics.means;
    d_centres.resize(statistics.size);
    // A feature that is constant in the examples has no scale, but a change in it marks a stranger.
    const auto& deviations = statistics.deviations;
    const double widest = *std::max_element(deviations.begin(), deviations.end());
    d_scales.assign(statistics.size, 1);
    for (size_t i = 0; i < size(); ++i) {
        if (settings.standardize && widest > 0)
            d_scales[i] = 1 / (deviations[i] > 0 ? deviations[i] : widest);
        if (d_by_distance)
            d_scales[i] /= std::sqrt(settings.widths[view]);
    }
}

bool embedding::operator()(const double* features, float* point) const
{
    const auto array = [&](const double* values) { return Eigen::ArrayXd::Map(values, size()); };
    const auto scaled =
        (array(features + d_first) - array(d_centres.data())) * array(d_scales.data());
    const double norm = scaled.matrix().norm();
    if (!std::isfinite(norm) || (norm == 0 && !d_by_distance)) {
        std::fill_n(point, size(), 0);
        return false;
    }
    const double gain = d_by_distance ? furthest_point / std::max(norm, furthest_point) : 1 / norm;
    Eigen::ArrayXf::Map(point, size()) = (gain * scaled).cast<float>();
    return true;
}

} // namespace gr::sparsefusion::classification
