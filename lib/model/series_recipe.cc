#include "model/series_recipe.h"

#include "model/model_checks.h"
#include "support/require.h"

#include <algorithm>
#include <cmath>

namespace gr::sparsefusion {
namespace {

constexpr const char* series_recipe = "series";
constexpr int series_version = 1;

void pad_series(example& known, size_t sensors, size_t length)
{
    const size_t had = known.features.size() / sensors;
    std::vector<double> padded(sensors * length, NAN);
    for (size_t q = 0; q < sensors; ++q)
        std::copy_n(&known.features[q * had], had, &padded[q * length]);
    known.features = std::move(padded);
}

} // namespace

model series_model(size_t sensors, size_t length)
{
    require(sensors >= 1 && sensors <= models::most_views, "there are ", sensors,
            " sensors; there must be 1 to ", models::most_views);
    model empty;
    empty.view_sizes.assign(sensors, length);
    empty.recipe = { series_recipe, series_version, {} };
    empty.check();
    return empty;
}

bool model::is_series() const { return recipe.name == series_recipe; }

void models::check_series_recipe(const model& taught)
{
    const auto& sizes = taught.view_sizes;
    const classifier_options& options = taught.options;
    require(taught.recipe.version == series_version, "the model's series have version ",
            taught.recipe.version, ", but this release knows version ", series_version);
    require(!taught.is_complex && std::equal(sizes.begin() + 1, sizes.end(), sizes.begin()),
            "series must be real, and an event's sensors must have one length");
    require(!options.sparsity && !options.kernel && !options.standardize &&
                options.weights.empty() && options.widths.empty() && options.view_limits.empty(),
            "sparsity, kernel, standardize and the views' weights do not apply to series, which a "
            "ridge regression names");
}

void models::match_lengths(model& taught, example& added)
{
    if (!taught.is_series())
        return;
    const size_t sensors = taught.view_sizes.size(), length = added.features.size() / sensors;
    if (length <= taught.view_sizes[0])
        return pad_series(added, sensors, taught.view_sizes[0]);
    check_example_count(series_model(sensors, length), taught.examples.size() + 1);
    for (example& known : taught.examples)
        pad_series(known, sensors, length);
    taught.view_sizes.assign(sensors, length);
}

} // namespace gr::sparsefusion
