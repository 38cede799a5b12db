#include "sparse/strangers.h"

#include "sparse/rehearsal.h"

#include <algorithm>
#include <cmath>

namespace gr::sparsefusion::sparse {
namespace {

constexpr double least_explained = 1e-6;

/// The strangeness, a residual, that this share of the probes stay within.
std::optional<double> residual_quantile(const std::vector<explainer::probe>& probes, double share,
                                        const explainer& fitted,
                                        const classifier_settings& settings)
{
    std::vector<double> residuals;
    fitted.rehearse(probes, settings, { settings.sparsity },
                    [&](size_t, size_t, const verdict& result) {
                        if (!result.support.empty())
                            residuals.push_back(std::clamp(result.strangeness, 0.0, 1.0));
                    });
    if (residuals.empty())
        return std::nullopt;
    std::sort(residuals.begin(), residuals.end());
    return residuals[share * residuals.size()];
}

/// The residual when squared distances grow by `factor`, under a Gaussian kernel.
double stretched(double residual, double factor) { return 1 - std::pow(1 - residual, factor); }

/// Between two residuals' norms.
double halfway(double a, double b) { return std::pow((std::sqrt(a) + std::sqrt(b)) / 2, 2); }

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
    const auto known = residual_quantile(known_probes(taught), 0.97, fitted, settings);
    const auto strange =
        residual_quantile(stranger_probes(taught), known ? 0.2 : 0.5, fitted, settings);
    const double least = taught.options.least_threshold, most = taught.options.most_threshold;
    const double growth = optimism(taught, settings);
    double threshold = (least + most) / 2;
    if (known && strange) // where the two overlap, naming the known comes first
        threshold = std::max(stretched(*known, growth), halfway(*known, *strange));
    else if (known)
        threshold = stretched(*known, 2 * growth);
    else if (strange)
        threshold = stretched(*strange, 0.9 * growth);
    return std::clamp(std::clamp(threshold, least, most), 1e-4, 1 - least_explained);
}

} // namespace gr::sparsefusion::sparse
