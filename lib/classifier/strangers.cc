#include "classifier/strangers.h"

#include <algorithm>
#include <cmath>

namespace gr::sparsefusion::classification {
namespace {

/// The shares of the known events that are to be named, and of the strangers that may be.
constexpr double known_named = 0.97, strangers_named = 0.2;

/// Where only one side is known, as factors on squared distances: beyond the known events of a lone
/// class, and just inside the median stranger.
constexpr double beyond_known = 2, inside_strangers = 0.9;

/// A threshold must leave room for scores on both sides.
constexpr double lowest_threshold = 1e-4, highest_threshold = 1 - 1e-6;

/// The strangeness that this share of the verdicts stay within.
std::optional<double> strangeness_within(const std::vector<verdict>& verdicts, double share)
{
    std::vector<double> strangeness;
    for (const verdict& named : verdicts)
        if (!named.support.empty())
            strangeness.push_back(named.strangeness);
    if (strangeness.empty())
        return std::nullopt;
    std::sort(strangeness.begin(), strangeness.end());
    return std::clamp(strangeness[share * strangeness.size()], 0.0, 1.0);
}

/// The residual when squared distances grow by `factor`, under a Gaussian kernel.
double stretched(double residual, double factor) { return 1 - std::pow(1 - residual, factor); }

/// Between two residuals' norms.
double halfway(double a, double b) { return std::pow((std::sqrt(a) + std::sqrt(b)) / 2, 2); }

/// Scales that come from few examples suit those examples too well, so new events lie further
/// out. Half the excess variance of Student's t makes up for that in practice.
double optimism(const model& taught, const classifier_settings& settings)
{
    constexpr size_t fewest = 6; // with fewer, that variance grows without bound
    const double count = std::max(taught.examples.size(), fewest);
    return settings.standardize ? 1 + 1 / (count - 3) : 1;
}

} // namespace

std::vector<verdict> verdicts_on_strangers(const model& taught, const validation& held)
{
    constexpr size_t enough = 200; // no far tail is read from these, as it is from the known
    std::vector<verdict> verdicts;
    held.explainer->explain_held_out(leave_class_out(taught), held.settings,
                                     [&](size_t, const verdict& named) {
                                         verdicts.push_back(named);
                                         return verdicts.size() < enough;
                                     });
    return verdicts;
}

double confusion(const std::vector<verdict>& known, const std::vector<verdict>& strangers)
{
    size_t pairs = 0;
    for (const verdict& own : known)
        for (const verdict& other : strangers)
            pairs += own.strangeness >= other.strangeness;
    return pairs / std::max(1.0, 1.0 * known.size() * strangers.size());
}

double stranger_threshold(const model& taught, const validation& chosen)
{
    const auto known = strangeness_within(chosen.verdicts, known_named);
    const auto strange =
        strangeness_within(verdicts_on_strangers(taught, chosen), known ? strangers_named : 0.5);
    const double least = taught.options.least_threshold, most = taught.options.most_threshold;
    const double growth = optimism(taught, chosen.settings);
    double threshold = (least + most) / 2;
    if (known && strange) // where the two overlap, naming the known comes first
        threshold = std::max(stretched(*known, growth), halfway(*known, *strange));
    else if (known) // one class
        threshold = stretched(*known, beyond_known * growth);
    else if (strange) // one group per class
        threshold = stretched(*strange, inside_strangers * growth);
    return std::clamp(std::clamp(threshold, least, most), lowest_threshold, highest_threshold);
}

} // namespace gr::sparsefusion::classification
