#include "views/namer.h"

#include "support/require.h"
#include "views/starter.h"

#include <algorithm>
#include <utility>

namespace gr::sparsefusion {

model open_model(const std::string& name)
{
    if (name == "common")
        return views::starter_model();
    return name.empty() ? views::empty_model(0) : model::load(name);
}

namespace views {
namespace {

/// The setting of a radio model's recipe which says that it was taught on top of the starter.
constexpr const char* builds_on_starter = "starter";

/// In a view with no limit of its own. One sender heard twice seldom leaves such a residual.
constexpr double notable_residual = 0.3;

std::vector<std::string> disagreeing_views(const model& taught,
                                           const std::vector<double>& residuals)
{
    const auto names = taught.notes.find("view_names");
    const auto& limits = taught.options.view_limits;
    std::vector<std::pair<double, size_t>> worst;
    for (size_t q = 0; q < residuals.size(); ++q)
        if (taught.settings && taught.settings->weights[q] > 0 &&
            residuals[q] > (limits.empty() || limits[q] == 1 ? notable_residual : limits[q]))
            worst.emplace_back(-residuals[q], q);
    std::sort(worst.begin(), worst.end());
    std::vector<std::string> listed;
    for (const auto& [_, q] : worst)
        if (names != taught.notes.end() && q < names->second.size())
            listed.push_back(names->second[q]);
    return listed;
}

void name_by(const classifier& fitted, const std::vector<double>& features, signal_verdict& result)
{
    const verdict named = fitted.classify(features);
    result.label = named.label;
    result.score = named.score;
    result.example = named.example;
    if (named.example)
        result.nearest = fitted.labels()[named.nearest];
    result.disagreeing = disagreeing_views(fitted.taught(), named.example_residuals);
}

} // namespace

namer::namer(const classifier& start)
{
    const model& given = start.taught();
    classifier own = start;
    if (given.recipe.name == models::starter_recipe) {
        require(given.recipe.version == 1 && given.feature_count() == models::family_view_size,
                "the model's view is not this release's starter model's, though it says so");
        model empty = empty_model(0);
        empty.recipe.settings[builds_on_starter] = 1;
        own = classifier(std::move(empty));
        d_starter = start;
    } else if (given.recipe.settings.count(builds_on_starter)) {
        d_starter.emplace(starter_model());
    }
    require_signal_views(own.taught());
    d_teacher = std::make_shared<classification::teacher>(
        std::move(own), classification::stranger_kinds(empty_model(0)));
}

signal_verdict namer::judge(const events::baseband& signal) const
{
    signal_verdict result;
    description seen = examine(signal);
    result.features = std::move(seen.features);
    result.symbol_rate = seen.symbol_rate;
    name_by(d_teacher->classifier().current(), result.features, result);
    if (result.label || !d_starter)
        return result;

    signal_verdict broadly = result;
    name_by(*d_starter, { result.features.end() - models::family_view_size, result.features.end() },
            broadly);
    if (!result.nearest)
        return broadly;
    broadly.example.reset(); // a number would be taken for one of the taught examples
    return broadly.label ? broadly : result;
}

void namer::record(signal_verdict& judged)
{
    if (!judged.label)
        judged.kind = d_teacher->kind_of(judged.features);
    judged.id = d_teacher->remember(std::exchange(judged.features, {}));
}

} // namespace views
} // namespace gr::sparsefusion
