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
    std::vector<size_t> counts(1 + *std::max_element(classes.begin(), classes.end()));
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
    const bool several = *std::max_element(classes.begin(), classes.end()) > 0;
    return leave_out(classes, [&](size_t) { return several; });
}

model thinned(const model& taught, size_t most)
{
    model fewer;
    fewer.view_sizes = taught.view_sizes;
    fewer.is_complex = taught.is_complex;
    fewer.options = taught.options;

    const auto classes = class_numbers(taught);
    std::vector<double> sizes(classes.size()), taken(classes.size());
    for (const size_t c : classes)
        sizes[c] += 1;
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

double mcnemar(double wins, double losses)
{
    return (wins - losses) / std::sqrt(std::max(wins + losses, 1.0));
}

truths::truths(const model& taught) : classes(class_numbers(taught))
{
    double total = 0, squares = 0;
    for (const example& known : taught.examples) {
        total += known.weight;
        squares += known.weight * known.weight;
    }
    for (const example& known : taught.examples)
        counts.push_back(known.weight * total / squares);
}

double truths::lost_by(const validation& tried) const
{
    double lost = 0;
    for (size_t n = 0; n < tried.mistakes; ++n)
        lost += counts[tried.cases[n].example];
    return lost;
}

std::optional<validation> race(const truths& truth, const classifier_settings& settings,
                               std::shared_ptr<const explainer> tried, const validation& rival,
                               const stays_in_race& goes_on)
{
    validation result{ settings, std::move(tried), rival.cases, 0, {} };
    double wins = truth.lost_by(rival), losses = 0;
    result.explainer->explain_held_out(rival.cases, settings, [&](size_t n, const verdict& named) {
        result.verdicts.push_back(named);
        if (!named.support.empty() && named.nearest == truth.classes[rival.cases[n].example])
            return true;
        std::swap(result.cases[n], result.cases[result.mistakes]);
        std::swap(result.verdicts[n], result.verdicts[result.mistakes]);
        const double count = truth.counts[rival.cases[n].example];
        wins -= n < rival.mistakes ? count : 0;
        losses += n < rival.mistakes ? 0 : count;
        return goes_on(wins, losses, ++result.mistakes);
    });
    return goes_on(wins, losses, result.mistakes) ? std::optional(std::move(result)) : std::nullopt;
}

validation validate(const model& taught, const classifier_settings& settings,
                    std::shared_ptr<const explainer> tried, std::vector<held_out> cases)
{
    const validation nobody{ {}, {}, std::move(cases), 0, {} };
    return race(truths(taught), settings, std::move(tried), nobody,
                [](double, double, size_t) { return true; })
        .value_or(nobody);
}

} // namespace gr::sparsefusion::classification
