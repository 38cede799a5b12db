#include "classifier/stranger_kinds.h"

#include "support/require.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

namespace gr::sparsefusion::classification {

stranger_kinds::stranger_kinds(const model& layout) : d_threshold(layout.options.most_threshold)
{
    const classifier_options& options = layout.options;
    for (size_t q = 0, first = 0; q < layout.view_sizes.size(); first += layout.view_sizes[q++])
        d_views.push_back({ first, layout.view_sizes[q], options.preferred_weights.at(q),
                            options.widths.at(q), options.view_limits.at(q) });
    std::stable_sort(d_views.begin(), d_views.end(), [](const view& a, const view& b) {
        return std::pair(a.limit, b.weight) < std::pair(b.limit, a.weight);
    });
}

double stranger_kinds::residual(const float* features, const float* leader, double bound) const
{
    const auto is_shared = [&](const view& each) {
        return !std::isnan(features[each.first] + leader[each.first]);
    };
    double weight = 0, left = 0;
    for (const view& each : d_views)
        weight += is_shared(each) ? each.weight : 0;
    for (const view& each : d_views) {
        if (!is_shared(each))
            continue;
        const double distance = (Eigen::VectorXf::Map(features + each.first, each.size) -
                                 Eigen::VectorXf::Map(leader + each.first, each.size))
                                    .squaredNorm();
        const double own = 1 - std::exp(static_cast<float>(-2 * distance / each.width));
        left += own * each.weight / weight;
        if (own > each.limit || left > bound)
            return INFINITY;
    }
    return left;
}

uint64_t stranger_kinds::add(const std::vector<double>& features)
{
    constexpr size_t most_members = 6;
    const std::vector<float> rounded(features.begin(), features.end());
    auto nearest = d_kinds.end();
    double least = d_threshold;
    for (auto each = d_kinds.begin(); each != d_kinds.end(); ++each)
        if (const double left = residual(rounded.data(), each->leader.data(), least);
            left < least) {
            least = left;
            nearest = each;
        }
    if (nearest == d_kinds.end())
        d_kinds.push_front({ d_next_number++, {}, rounded });
    else
        d_kinds.splice(d_kinds.begin(), d_kinds, nearest);
    if (d_kinds.size() > most_kinds)
        d_kinds.pop_back();
    kind& joined = d_kinds.front();
    if (joined.members.size() < most_members)
        joined.members.push_back(features);
    return joined.number;
}

const std::vector<std::vector<double>>& stranger_kinds::members(uint64_t number) const
{
    require(number < d_next_number, "there is no kind ", number, "; the strangers so far are of ",
            d_next_number, " kinds, numbered from 0");
    const auto found = std::find_if(d_kinds.begin(), d_kinds.end(),
                                    [&](const kind& each) { return each.number == number; });
    require(found != d_kinds.end(), "kind ", number, " is forgotten: ", most_kinds,
            " other kinds have been heard since");
    return found->members;
}

} // namespace gr::sparsefusion::classification
