#include "classifier/rehearsal.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>
#include <unordered_map>

namespace gr::sparsefusion::classification {
namespace {

constexpr size_t most_probes = 400;

/// Each example's group, named by the index of its first member.
std::vector<size_t> group_numbers(const model& taught)
{
    std::unordered_map<std::string_view, size_t> firsts;
    std::vector<size_t> groups;
    for (const auto& example : taught.examples) {
        const size_t index = groups.size();
        groups.push_back(
            example.group.empty() ? index : firsts.try_emplace(example.group, index).first->second);
    }
    return groups;
}

std::vector<size_t> groups_per_class(const std::vector<size_t>& classes,
                                     const std::vector<size_t>& groups)
{
    std::set<std::pair<size_t, size_t>> seen;
    std::vector<size_t> counts(1 + *std::max_element(classes.begin(), classes.end()));
    for (size_t n = 0; n < classes.size(); ++n)
        counts[classes[n]] += seen.emplace(classes[n], groups[n]).second;
    return counts;
}

/// 0 to count - 1, shuffled alike on every platform, which std::shuffle does not promise.
std::vector<size_t> scattered(size_t count)
{
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(1);
    for (size_t n = count; n > 1; --n)
        std::swap(order[n - 1], order[random() % n]);
    return order;
}

/// Probes among the examples that `qualify`, each hiding those that share its key.
template <class Qualifies>
std::vector<explainer::probe> probes_hiding(const std::vector<size_t>& keys,
                                            const Qualifies& qualify)
{
    std::vector<explainer::probe> probes;
    std::unordered_map<size_t, std::shared_ptr<std::vector<size_t>>> members;
    for (const size_t example : scattered(keys.size()))
        if (probes.size() < most_probes && qualify(example)) {
            const auto entry =
                members.try_emplace(keys[example], std::make_shared<std::vector<size_t>>());
            probes.push_back({ example, entry.first->second });
        }
    for (size_t example = 0; example < keys.size(); ++example)
        if (const auto found = members.find(keys[example]); found != members.end())
            found->second->push_back(example);
    return probes;
}

/// Settings under which a residual is what the nearest example, or mean, leaves on its own.
classifier_settings nearest_alone(classifier_settings settings)
{
    settings.sparsity = 1;
    settings.ridge = 0;
    return settings;
}

double distance_of(const verdict& result)
{
    return -std::log(std::clamp(1 - result.residuals[result.nearest], 1e-12, 1 - 1e-6));
}

} // namespace

model thinned(const model& taught, size_t most)
{
    model fewer;
    fewer.view_sizes = taught.view_sizes;
    fewer.is_complex = taught.is_complex;
    fewer.options = taught.options;

    // Classes take turns, so small ones stay whole. Each turn is two examples, which can meet.
    const auto classes = class_numbers(taught);
    std::vector<size_t> taken(classes.size());
    std::vector<std::tuple<size_t, size_t, size_t>> queue;
    for (const size_t example : scattered(classes.size()))
        queue.emplace_back(taken[classes[example]]++ / 2, classes[example], example);
    std::sort(queue.begin(), queue.end());
    for (size_t n = 0; n < std::min(most, queue.size()); ++n)
        fewer.examples.push_back(taught.examples[std::get<2>(queue[n])]);
    return fewer;
}

std::vector<explainer::probe> known_probes(const model& taught)
{
    const auto classes = class_numbers(taught);
    const auto groups = group_numbers(taught);
    const auto counts = groups_per_class(classes, groups);
    return probes_hiding(groups, [&](size_t example) { return counts[classes[example]] > 1; });
}

std::vector<explainer::probe> stranger_probes(const model& taught)
{
    const auto classes = class_numbers(taught);
    const bool several = *std::max_element(classes.begin(), classes.end()) > 0;
    return probes_hiding(classes, [&](size_t) { return several; });
}

bool probes_cover_classes(const model& taught)
{
    const auto classes = class_numbers(taught);
    const auto counts = groups_per_class(classes, group_numbers(taught));
    std::vector<size_t> seen(counts.size());
    return std::none_of(classes.begin(), classes.end(),
                        [&](size_t c) { return counts[c] == 1 && ++seen[c] > 1; });
}

std::vector<double> nearest_distances(const explainer& space,
                                      const std::vector<explainer::probe>& probes,
                                      classifier_settings settings)
{
    settings = nearest_alone(settings);
    std::vector<double> distances;
    space.rehearse(probes, settings, [&](size_t, const verdict& result) {
        distances.push_back(distance_of(result));
        return true;
    });
    return distances;
}

double least_margin(const model& taught, const explainer& space, classifier_settings settings)
{
    settings = nearest_alone(settings);
    const auto classes = class_numbers(taught);
    const auto known = known_probes(taught);
    std::unordered_map<size_t, double> to_own;
    space.rehearse(known, settings, [&](size_t n, const verdict& result) {
        const bool named = names(result, classes[known[n].example]);
        if (named)
            to_own[known[n].example] = distance_of(result);
        return named;
    });
    if (to_own.size() < known.size())
        return 0;

    const auto strangers = stranger_probes(taught);
    const auto to_others = nearest_distances(space, strangers, settings);
    std::optional<double> least;
    for (size_t n = 0; n < strangers.size(); ++n)
        if (const auto own = to_own.find(strangers[n].example); own != to_own.end())
            least = std::min(least.value_or(INFINITY), to_others[n] / own->second);
    return least.value_or(0);
}

size_t typical_group_count(const model& taught)
{
    auto counts = groups_per_class(class_numbers(taught), group_numbers(taught));
    std::sort(counts.begin(), counts.end());
    return counts[counts.size() / 2];
}

} // namespace gr::sparsefusion::classification
