#include "classifier/explainer.h"

#include "classifier/class_means.h"
#include "classifier/class_pursuit.h"
#include "classifier/series.h"
#include "pursuit/batches.h"

#include <unordered_map>

namespace gr::sparsefusion::classification {
namespace {

template <class T>
std::vector<handicap> handicaps_of(const std::vector<view_space<T>>& spaces,
                                   const std::vector<double>& weights)
{
    std::vector<handicap> handicaps;
    for (size_t n = 0; n < weights.size(); ++n) {
        // As if the example's own ridge were 1/(2w), which is what a weight w does to a regression.
        const double gain = std::sqrt(3 * weights[n] / (2 * weights[n] + 1));
        if (static_cast<float>(gain) != 1 ||
            !std::all_of(spaces.begin(), spaces.end(),
                         [n](const auto& space) { return space.has(n); }))
            handicaps.push_back({ n, gain });
    }
    return handicaps;
}

template <class T>
class kernel_explainer : public explainer
{
public:
    kernel_explainer(const model& taught, const classifier_settings& settings)
        : d_classes(class_numbers(taught)), d_class_count(class_sizes(d_classes).size()),
          d_feature_count(taught.feature_count())
    {
        constexpr size_t gram_budget = 256 << 20; // bytes
        const size_t views = taught.view_sizes.size();
        const bool keep_gram =
            settings.sparsity > 1 && d_classes.size() * stride() * views * sizeof(T) <= gram_budget;
        for (size_t q = 0; q < views; ++q)
            d_spaces.emplace_back(taught, settings, q, keep_gram);
        d_handicaps = handicaps_of(d_spaces, weights_within_classes(taught));
    }

    std::vector<verdict> explain(const double* features, size_t count, size_t size,
                                 const classifier_settings& settings, size_t threads,
                                 bool per_view) const override
    {
        std::vector<verdict> verdicts(count);
        const size_t batch = somp::batch_size(count, d_spaces.size() * stride() * sizeof(T));
        in_batches(count, batch, threads, [&] {
            return [&, work = workspace(*this, batch, settings)](size_t first,
                                                                 size_t events) mutable {
                explain_batch(work, features + first * size, events, per_view, &verdicts[first]);
            };
        });
        return verdicts;
    }

    void explain_held_out(const std::vector<held_out>& cases, const classifier_settings& settings,
                          const reporter& report) const override
    {
        class_pursuit<T> pursuit(d_spaces, d_handicaps, d_classes, d_class_count, settings);
        std::vector<buffer<T>> scratch(d_spaces.size());
        verdict result;
        for (size_t n = 0; n < cases.size(); ++n) {
            const size_t example = cases[n].example;
            for (size_t q = 0; q < d_spaces.size(); ++q)
                pursuit.set_view(q, d_spaces[q].row(example, scratch[q]), d_spaces[q].has(example));
            pursuit.pursue(*cases[n].hidden);
            pursuit.describe(result);
            if (!report(n, result))
                return;
        }
    }

    std::optional<size_t> nearest_class(const held_out& tried, size_t view) const override
    {
        buffer<T> scratch;
        somp::selector<T> candidates(d_classes.size(), 1);
        for (const size_t example : *tried.hidden)
            candidates.rule_out(example);
        const auto nearest =
            candidates.best({ { d_spaces[view].row(tried.example, scratch), 1 } }, 1);
        return nearest ? std::optional(d_classes[*nearest]) : std::nullopt;
    }

private:
    struct workspace {
        workspace(const kernel_explainer& owner, size_t batch, const classifier_settings& settings)
            : pursuit(owner.d_spaces, owner.d_handicaps, owner.d_classes, owner.d_class_count,
                      settings),
              points(batch * owner.d_feature_count),
              similarities(batch * owner.d_spaces.size() * owner.stride()),
              present(batch * owner.d_spaces.size())
        {
        }

        class_pursuit<T> pursuit;
        buffer<T> points;
        buffer<T> similarities; ///< at [event][view][example]
        std::vector<bool> present;
    };

    size_t stride() const { return somp::padded<T>(d_classes.size()); }

    void explain_batch(workspace& work, const double* features, size_t count, bool per_view,
                       verdict* verdicts) const
    {
        const size_t views = d_spaces.size();
        for (size_t q = 0; q < views; ++q) {
            for (size_t e = 0; e < count; ++e)
                work.present[e * views + q] = d_spaces[q].embed(
                    features + e * d_feature_count, &work.points[e * d_spaces[q].size()]);
            d_spaces[q].compare(work.points.data(), count, &work.similarities[q * stride()],
                                views * stride());
        }
        for (size_t e = 0; e < count; ++e) {
            for (size_t q = 0; q < views; ++q)
                work.pursuit.set_view(q, &work.similarities[(e * views + q) * stride()],
                                      work.present[e * views + q]);
            work.pursuit.pursue();
            work.pursuit.describe(verdicts[e]);
            if (per_view)
                work.pursuit.describe_views(verdicts[e]);
        }
    }

    std::vector<size_t> d_classes;
    size_t d_class_count;
    size_t d_feature_count;
    std::vector<view_space<T>> d_spaces;
    std::vector<handicap> d_handicaps;
};

} // namespace

std::vector<size_t> class_numbers(const model& taught)
{
    std::unordered_map<std::string_view, size_t> numbers;
    std::vector<size_t> classes;
    classes.reserve(taught.examples.size());
    for (const auto& example : taught.examples)
        classes.push_back(numbers.try_emplace(example.label, numbers.size()).first->second);
    return classes;
}

std::vector<double> class_sizes(const std::vector<size_t>& classes)
{
    std::vector<double> sizes(1 + *std::max_element(classes.begin(), classes.end()));
    for (const size_t c : classes)
        sizes[c] += 1;
    return sizes;
}

std::vector<double> class_weights(const model& taught)
{
    const auto classes = class_numbers(taught);
    std::vector<double> totals(class_sizes(classes).size());
    for (size_t n = 0; n < classes.size(); ++n)
        totals[classes[n]] += taught.examples[n].weight;
    return totals;
}

std::vector<double> weights_within_classes(const model& taught)
{
    const auto classes = class_numbers(taught);
    const auto sizes = class_sizes(classes), totals = class_weights(taught);
    std::vector<double> weights;
    weights.reserve(classes.size());
    for (size_t n = 0; n < classes.size(); ++n)
        weights.push_back(taught.examples[n].weight * sizes[classes[n]] / totals[classes[n]]);
    return weights;
}

std::unique_ptr<explainer> explainer::make(const model& taught, const classifier_settings& settings)
{
    if (taught.is_series())
        return explainer_of_series(taught, settings);
    if (settings.kernel == kernel_type::mean)
        return explainer_by_class_means(taught, settings);
    if (taught.is_complex && settings.kernel == kernel_type::linear)
        return std::make_unique<kernel_explainer<std::complex<float>>>(taught, settings);
    return std::make_unique<kernel_explainer<float>>(taught, settings);
}

} // namespace gr::sparsefusion::classification
