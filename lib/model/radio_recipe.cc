#include "model/radio_recipe.h"

#include "support/require.h"

#include <array>
#include <cmath>
#include <utility>

namespace gr::sparsefusion::models {
namespace {

constexpr int radio_version = 2;
constexpr size_t first_version_views = 10;

/// What a Gaussian of width 2 leaves at a distance of 1, which is 1 − 1/e.
constexpr double one_tolerance = 0.632;

/// A Gaussian's squared width. The views share one scale, which a few near copies could not choose.
constexpr double radio_width = 2;

/// One sender heard twice seldom leaves a residual above the first, and two seldom one under the
/// second.
constexpr double least_radio_threshold = 0.13, most_radio_threshold = 0.17;

/// Small, so that a perfect match leaves a residual of only 0.002.
constexpr double radio_ridge = 0.05;

struct radio_view {
    const char* name;
    size_t size;
    double weight;
    double limit = 1;
};

constexpr std::array<radio_view, 16> radio_views{ {
    { "spectrum", 49, 1 },
    { "envelope spectrum", 49, 1 },
    { "pulse widths", 65, 1.5 },
    { "gap widths", 65, 1.5 },
    { "pulse periods", 81, 1.5 },
    { "pulses per packet", 49, 0.5 },
    { "instantaneous frequency", 49, 0.7 },
    { "tone lengths", 49, 1 },
    { "envelope evenness", 21, 0.8 },
    { "carrier lines", 27, 0.6 },
    { "symbol rate", 1, 2, one_tolerance },
    { "width", 1, 1, one_tolerance },
    { "envelope kurtosis", 1, 1, one_tolerance },
    { "number of tones", 1, 1, one_tolerance },
    { "constellation", 3, 2, one_tolerance },
    { "family", family_view_size, 0 },
} };

/// Appends the later views' `entries`, scaled as the first ten are to theirs.
void extend(std::vector<double>& values, const std::vector<double>& entries)
{
    if (values.size() != first_version_views)
        return;
    double own = 0, usual = 0;
    for (size_t q = 0; q < first_version_views; ++q) {
        own += values[q];
        usual += entries[q];
    }
    for (size_t q = first_version_views; q < entries.size(); ++q)
        values.push_back(entries[q] * own / usual);
}

} // namespace

model empty_radio_model(double sample_rate)
{
    model result;
    result.sample_rate = sample_rate;
    result.recipe = { radio_recipe, radio_version, {} };
    for (const radio_view& view : radio_views) {
        result.view_sizes.push_back(view.size);
        result.notes["view_names"].emplace_back(view.name);
        result.options.preferred_weights.push_back(view.weight);
        result.options.view_limits.push_back(view.limit);
    }
    result.options.widths.assign(radio_views.size(), radio_width);
    result.options.least_threshold = least_radio_threshold;
    result.options.most_threshold = most_radio_threshold;
    result.options.preferred_sparsity = 1;
    result.options.ridge = radio_ridge;
    result.options.kernel = kernel_type::gaussian;
    result.options.standardize = false;
    result.options.strangers = true;
    return result;
}

void upgrade_radio_views(model& taught)
{
    if (taught.recipe.name != radio_recipe || taught.recipe.version != 1 || taught.is_complex)
        return;
    const model current = empty_radio_model(0);
    if (!std::equal(taught.view_sizes.begin(), taught.view_sizes.end(), current.view_sizes.begin(),
                    current.view_sizes.begin() + first_version_views))
        return;
    taught.recipe.version = radio_version;
    taught.view_sizes = current.view_sizes;
    taught.notes["view_names"] = current.notes.at("view_names");
    for (example& known : taught.examples)
        known.features.resize(current.feature_count(), NAN);

    // What the first version fixed becomes where the search starts.
    classifier_options& options = taught.options;
    options.preferred_sparsity = std::exchange(options.sparsity, std::nullopt);
    options.preferred_weights = std::exchange(options.weights, {});
    options.view_limits = current.options.view_limits;
    extend(options.preferred_weights, current.options.preferred_weights);
    extend(options.widths, current.options.widths);
    if (taught.settings) {
        extend(taught.settings->weights, current.options.preferred_weights);
        extend(taught.settings->widths, current.options.widths);
    }
    taught.check();
}

void require_signal_views(const model& taught)
{
    require(taught.recipe.name == radio_recipe, "the model was learnt from ",
            taught.recipe.name.empty() ? "feature vectors" : "'" + taught.recipe.name + "'",
            ", not from radio signals");
    require(taught.recipe.version == radio_version, "the model's views have version ",
            taught.recipe.version, ", but this release knows version ", radio_version);
    require(taught.view_sizes == empty_radio_model(0).view_sizes && !taught.is_complex,
            "the model's views are not those of radio signals, though it says so");
}

} // namespace gr::sparsefusion::models
