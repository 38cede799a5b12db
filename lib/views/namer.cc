#include "views/namer.h"

#include <algorithm>
#include <utility>

namespace gr::sparsefusion {

model open_model(const std::string& name)
{
    return name.empty() ? views::empty_model(0) : model::load(name);
}

namespace views {
namespace {

/// In a view with no limit of its own. One sender heard twice seldom leaves such a residual.
constexpr double notable_residual = 0.3;

std::vector<std::string> disagreeing_views(const model& taught,
                                           const std::vector<double>& residuals)
{
    const auto names = taught.notes.find("view_names");
    const auto& limits = taught.options.view_limits;
    std::vector<std::pair<double, size_t>> worst;
    for (size_t q = 0; q < residuals.size(); ++q)
        if (residuals[q] > (limits.empty() || limits[q] == 1 ? notable_residual : limits[q]))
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
    require_signal_views(start.taught());
    d_teacher = std::make_shared<classification::teacher>(
        start, classification::stranger_kinds(empty_model(0)));
}

signal_verdict namer::judge(const events::baseband& signal) const
{
    signal_verdict result;
    result.features = describe(signal);
    name_by(d_teacher->classifier().current(), result.features, result);
    return result;
}

void namer::record(signal_verdict& judged)
{
    if (!judged.label)
        judged.kind = d_teacher->kind_of(judged.features);
    judged.id = d_teacher->remember(std::exchange(judged.features, {}));
}

} // namespace views
} // namespace gr::sparsefusion
