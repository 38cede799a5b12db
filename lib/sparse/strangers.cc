#include "sparse/strangers.h"

#include "sparse/rehearsal.h"

#include <algorithm>
#include <cmath>

namespace gr::sparsefusion::sparse {
namespace {

// Residuals crowd together near 1, so thresholds are worked out on their logarithm. For the
// Gaussian kernel that is a squared distance.
constexpr double least_explained = 1e-6;
double distance_of(double residual)
{
    return -std::log(std::clamp(1 - residual, least_explained, 1.0));
}
double residual_at(double distance) { return 1 - std::max(std::exp(-distance), least_explained); }

/// The distance to the nearest class that this share of the probes stay within.
std::optional<double> distance_quantile(const std::vector<explainer::probe>& probes, double share,
                                        const explainer& fitted,
                                        const classifier_settings& settings)
{
    std::vector<double> distances;
    fitted.rehearse(probes, settings, { settings.sparsity },
                    [&](size_t, size_t, const verdict& result) {
                        if (!result.support.empty())
                            distances.push_back(distance_of(result.residuals[result.nearest]));
                    });
    if (distances.empty())
        return std::nullopt;
    std::sort(distances.begin(), distances.end());
    return distances[share * distances.size()];
}

/// Scales that come from few examples suit those examples too well, so new events lie further
/// out. Half the excess variance of Student's t makes up for that in practice.
double optimism(const model& taught, const classifier_settings& settings)
{
    const double count = std::max<size_t>(taught.examples.size(), 6);
    return settings.standardize ? 1 + 1 / (count - 3) : 1;
}

} // namespace

double stranger_threshold(const model& taught, const explainer& fitted,
                          const classifier_settings& settings)
{
    const auto known = distance_quantile(known_probes(taught), 0.97, fitted, settings);
    const auto strange =
        distance_quantile(stranger_probes(taught), known ? 0.2 : 0.5, fitted, settings);
    const double least = taught.options.least_threshold, most = taught.options.most_threshold;
    const double growth = optimism(taught, settings);
    double threshold = (least + most) / 2;
    const auto halfway = [](double a, double b) {
        return std::pow((std::sqrt(a) + std::sqrt(b)) / 2, 2);
    };
    if (known && strange) // where the two overlap, naming the known comes first
        threshold = residual_at(std::max(growth * *known, halfway(*known, *strange)));
    else if (known)
        threshold = residual_at(2 * growth * *known);
    else if (strange)
        threshold = residual_at(0.9 * growth * *strange);
    return std::clamp(std::clamp(threshold, least, most), 1e-4, 1 - least_explained);
}

} // namespace gr::sparsefusion::sparse
