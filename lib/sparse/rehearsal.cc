#include "sparse/rehearsal.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>
#include <unordered_map>

namespace gr::sparsefusion::sparse {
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

double least_margin(const model& taught, const explainer& space,
                    const classifier_settings& settings)
{
    const auto distances = [&](const std::vector<explainer::probe>& probes) {
        std::unordered_map<size_t, double> by_example;
        space.rehearse(probes, settings, { 1 }, [&](size_t n, size_t, const verdict& result) {
            by_example[probes[n].example] =
                -std::log(std::clamp(1 - result.strangeness, 1e-12, 1 - 1e-6));
        });
        return by_example;
    };
    // Where the nearest example is of another class, the two distances are the same.
    const auto to_others = distances(stranger_probes(taught));
    std::optional<double> least;
    for (const auto& [example, to_nearest] : distances(known_probes(taught)))
        if (const auto other = to_others.find(example); other != to_others.end())
            least = std::min(least.value_or(INFINITY), other->second / to_nearest);
    return least.value_or(0);
}

size_t typical_group_count(const model& taught)
{
    auto counts = groups_per_class(class_numbers(taught), group_numbers(taught));
    std::sort(counts.begin(), counts.end());
    return counts[counts.size() / 2];
}

} // namespace gr::sparsefusion::sparse
