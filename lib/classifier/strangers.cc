#include "classifier/strangers.h"

#include "classifier/rehearsal.h"

#include <algorithm>
#include <cmath>

namespace gr::sparsefusion::classification {
namespace {

constexpr double least_explained = 1e-6;

/// The strangeness, a residual, that this share of the probes stay within.
std::optional<double> quantile(std::vector<double> strangeness, double share)
{
    if (strangeness.empty())
        return std::nullopt;
    std::sort(strangeness.begin(), strangeness.end());
    return std::clamp(strangeness[share * strangeness.size()], 0.0, 1.0);
}

std::vector<double> strangeness_of_strangers(contest& best)
{
    constexpr size_t enough = 200; // no far tail is read from these, as it is from the known
    std::vector<double> strangeness;
    best.explainer_for(best.leader())
        ->rehearse(stranger_probes(best.rehearsed()), best.leader(),
                   [&](size_t, const verdict& result) {
                       if (!result.support.empty())
                           strangeness.push_back(result.strangeness);
                       return strangeness.size() < enough;
                   });
    return strangeness;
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

double stranger_threshold(contest& best)
{
    const model& taught = best.rehearsed();
    const auto known = quantile(best.strangeness(), 0.97);
    const auto strange = quantile(strangeness_of_strangers(best), known ? 0.2 : 0.5);
    const double least = taught.options.least_threshold, most = taught.options.most_threshold;
    const double growth = optimism(taught, best.leader());
    double threshold = (least + most) / 2;
    if (known && strange) // where the two overlap, naming the known comes first
        threshold = std::max(stretched(*known, growth), halfway(*known, *strange));
    else if (known)
        threshold = stretched(*known, 2 * growth);
    else if (strange)
        threshold = stretched(*strange, 0.9 * growth);
    return std::clamp(std::clamp(threshold, least, most), 1e-4, 1 - least_explained);
}

} // namespace gr::sparsefusion::classification
