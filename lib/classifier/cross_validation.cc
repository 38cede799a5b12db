#include "classifier/cross_validation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>
#include <unordered_map>

namespace gr::sparsefusion::classification {
namespace {

/// An error rate of 5% is then known to about 1 point, and more would only slow the fit.
constexpr size_t most_held_out = 400;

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

/// Holds out examples that `qualify`, each with those that share its key.
template <class Qualifies>
std::vector<held_out> leave_out(const std::vector<size_t>& keys, const Qualifies& qualify)
{
    std::vector<held_out> cases;
    std::unordered_map<size_t, std::shared_ptr<std::vector<size_t>>> members;
    for (const size_t example : scattered(keys.size()))
        if (cases.size() < most_held_out && qualify(example)) {
            const auto entry =
                members.try_emplace(keys[example], std::make_shared<std::vector<size_t>>());
            cases.push_back({ example, entry.first->second });
        }
    for (size_t example = 0; example < keys.size(); ++example)
        if (const auto found = members.find(keys[example]); found != members.end())
            found->second->push_back(example);
    return cases;
}

} // namespace

std::vector<size_t> scattered(size_t count)
{
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(1);
    for (size_t n = count; n > 1; --n)
        std::swap(order[n - 1], order[random() % n]);
    return order;
}

std::vector<size_t> groups_per_class(const model& taught)
{
    const auto classes = class_numbers(taught), groups = group_numbers(taught);
    std::set<std::pair<size_t, size_t>> seen;
    std::vector<size_t> counts(class_sizes(classes).size());
    for (size_t n = 0; n < classes.size(); ++n)
        counts[classes[n]] += seen.emplace(classes[n], groups[n]).second;
    return counts;
}

std::vector<held_out> leave_group_out(const model& taught)
{
    const auto classes = class_numbers(taught), counts = groups_per_class(taught);
    return leave_out(group_numbers(taught),
                     [&](size_t example) { return counts[classes[example]] > 1; });
}

std::vector<held_out> leave_class_out(const model& taught)
{
    const auto classes = class_numbers(taught);
    const bool several = class_sizes(classes).size() > 1;
    return leave_out(classes, [&](size_t) { return several; });
}

model thinned(const model& taught, size_t most)
{
    model fewer;
    fewer.view_sizes = taught.view_sizes;
    fewer.is_complex = taught.is_complex;
    fewer.options = taught.options;

    const auto classes = class_numbers(taught);
    const auto sizes = class_sizes(classes);
    std::vector<double> taken(sizes.size());
    std::vector<std::tuple<double, size_t, size_t>> queue;
    for (const size_t example : scattered(classes.size())) {
        const size_t c = classes[example];
        queue.emplace_back(++taken[c] <= 2 ? 0 : taken[c] / sizes[c], c, example);
    }
    std::sort(queue.begin(), queue.end());
    for (size_t n = 0; n < std::min(most, queue.size()); ++n)
        fewer.examples.push_back(taught.examples[std::get<2>(queue[n])]);
    return fewer;
}

validation validate(const model& taught, const classifier_settings& settings,
                    std::shared_ptr<const explainer> tried, const std::vector<held_out>& cases,
                    double enough)
{
    const auto classes = class_numbers(taught);
    double total = 0, squares = 0;
    for (const example& known : taught.examples) {
        total += known.weight;
        squares += known.weight * known.weight;
    }
    const double scale = total / squares;
    validation result{
        settings, std::move(tried), cases, 0, 0, scale * total / classes.size(), {}
    };
    result.explainer->explain_held_out(cases, settings, [&](size_t n, const verdict& named) {
        result.verdicts.push_back(named);
        if (!named.support.empty() && named.nearest == classes[cases[n].example])
            return true;
        std::swap(result.cases[n], result.cases[result.mistakes]);
        std::swap(result.verdicts[n], result.verdicts[result.mistakes]);
        ++result.mistakes;
        result.lost += taught.examples[cases[n].example].weight * scale;
        return result.lost < enough;
    });
    return result;
}

std::vector<double> view_merits(const model& taught, const validation& held)
{
    constexpr double least_merit = 0.01; // a view may be the only one left when sensors die
    const auto classes = class_numbers(taught);
    const auto sizes = class_sizes(classes);
    std::vector<double> merits(taught.view_sizes.size());
    for (const held_out& tried : held.cases) {
        const size_t truth = classes[tried.example];
        const double chance = (sizes[truth] - 1) / (classes.size() - 1);
        for (size_t q = 0; q < merits.size(); ++q)
            merits[q] += (held.explainer->nearest_class(tried, q) == truth) - chance;
    }
    for (double& merit : merits)
        merit = std::max(merit / held.cases.size(), least_merit);
    return merits;
}

} // namespace gr::sparsefusion::classification
