#include "classifier/class_means.h"

#include "classifier/cross_validation.h"
#include "classifier/embedding.h"
#include "kernels/atom_scores.h"
#include "pursuit/dictionary.h"
#include "support/threads.h"

#include <gnuradio/sparsefusion/matrix.h>

#include <cmath>

namespace gr::sparsefusion::classification {
namespace {

/// One view of the classes. The mean squared distance to a class's n examples is the squared
/// distance to their mean, plus (1 − 1/n) of the variance within a class. So a small class, whose
/// mean is still noisy, is at no disadvantage. All classes share one estimate of that variance.
/// The near copies of a lone group average nothing out, so there n is 1.
class view_means
{
public:
    view_means(const model& taught, const classifier_settings& settings, size_t view,
               const std::vector<size_t>& classes, const std::vector<size_t>& groups)
        : d_classes(classes), d_groups(groups), d_weights(weights_within_classes(taught)),
          d_embedding(taught, settings, view), d_points(classes.size(), d_embedding.size()),
          d_present(classes.size()),
          d_sums(matrix<double>::Zero(groups.size(), d_embedding.size())), d_counts(groups.size()),
          d_means(groups.size(), d_embedding.size()),
          d_offsets(somp::padded<float>(groups.size()), INFINITY)
    {
        double freedom = 0;
        for (size_t j = 0; j < classes.size(); ++j) {
            d_present[j] = d_embedding(taught.examples[j].features.data(), &d_points(j, 0));
            d_sums.row(classes[j]) += d_weights[j] * d_points.row(j).cast<double>();
            d_weights[j] *= d_present[j];
            freedom += d_present[j] && d_counts[classes[j]] > 0;
            d_counts[classes[j]] += d_weights[j];
        }
        matrix<float> means(d_sums.rows(), d_sums.cols());
        for (size_t c = 0; c < groups.size(); ++c)
            means.row(c) = (d_sums.row(c) / std::max(d_counts[c], no_weight)).cast<float>();
        for (size_t j = 0; j < classes.size(); ++j) {
            d_strays.push_back((d_points.row(j) - means.row(classes[j])).squaredNorm());
            d_variance += d_weights[j] * d_strays[j] / std::max(freedom, 1.0);
        }
        for (size_t c = 0; c < groups.size(); ++c) {
            d_means.set(c, &means(c, 0));
            d_offsets[c] = offset(c, means.row(c).squaredNorm(), d_counts[c]);
        }
    }

    /// The squared distance from an example to its class's mean. If it lacks the view, the width.
    double stray(size_t example) const { return d_present[example] ? d_strays[example] : 1; }

    /// What one comparison works in, and leaves its result in.
    struct scratch {
        std::vector<float> similarities; ///< per class
        std::vector<float> offsets;
        std::vector<double> counts;
        Eigen::RowVectorXf point;
        Eigen::RowVectorXd mean;
    };

    /// Both return false if the event lacks the view.
    bool compare(const double* features, scratch& work) const
    {
        work.point.resize(d_embedding.size());
        return d_embedding(features, work.point.data()) && compare_point({}, work);
    }

    bool compare(const held_out& tried, scratch& work) const
    {
        work.point = d_points.row(tried.example);
        return d_present[tried.example] && compare_point(*tried.hidden, work);
    }

private:
    /// The part of the distance that does not depend on the event.
    float offset(size_t c, double squared_mean, double count) const
    {
        const double n = d_groups[c] > 1 ? std::max(count, 1.0) : 1;
        return count > no_weight ? squared_mean + d_variance * (1 - 1 / n) : INFINITY;
    }

    bool compare_point(const std::vector<size_t>& hidden, scratch& work) const
    {
        work.offsets = d_offsets;
        work.similarities.resize(d_offsets.size());
        d_means.correlate(work.point.data(), 1, work.similarities.data(), 0);
        hide(hidden, work);
        kernels::gaussians(work.similarities.data(), work.point.squaredNorm(), work.offsets.data(),
                           d_counts.size());
        return true;
    }

    /// Redoes the products and offsets of the classes that the `hidden` examples leave.
    void hide(const std::vector<size_t>& hidden, scratch& work) const
    {
        work.counts = d_counts;
        for (const size_t example : hidden)
            work.counts[d_classes[example]] -= d_weights[example];
        for (size_t c = 0; c < d_counts.size(); ++c) {
            if (work.counts[c] <= no_weight)
                work.offsets[c] = INFINITY;
            if (work.counts[c] <= no_weight || work.counts[c] == d_counts[c])
                continue;
            work.mean = d_sums.row(c);
            for (const size_t example : hidden)
                if (d_classes[example] == c)
                    work.mean -= d_weights[example] * d_points.row(example).cast<double>();
            work.mean *= 1.0 / work.counts[c];
            work.similarities[c] = work.mean.dot(work.point.cast<double>());
            work.offsets[c] = offset(c, work.mean.squaredNorm(), work.counts[c]);
        }
    }

    static constexpr double no_weight = 1e-9; ///< what rounding leaves of a class that is held out

    const std::vector<size_t>& d_classes;
    const std::vector<size_t>& d_groups; ///< how many each class has
    std::vector<double> d_weights;       ///< 0 for an example that lacks the view
    embedding d_embedding;
    matrix<float> d_points; ///< zeros for an example that lacks the view
    std::vector<bool> d_present;
    std::vector<float> d_strays;
    matrix<double> d_sums;
    std::vector<double> d_counts; ///< per class, its examples' weight
    double d_variance = 0;
    somp::dictionary<float> d_means;
    std::vector<float> d_offsets;
};

/// An event's noise raises every class's residual, whereas a stranger is about as far from the
/// nearest class as from the rest. So the residual counts for less where it stands out.
double strangeness_among(const std::vector<double>& residuals, size_t nearest)
{
    double others = 0, total = 0;
    for (size_t c = 0; c < residuals.size(); ++c)
        if (c != nearest && residuals[c] < 1) { // a hidden class leaves 1
            others += 1;
            total += residuals[c];
        }
    return residuals[nearest] * std::norm(total > 0 ? residuals[nearest] * others / total : 1);
}

class mean_explainer : public explainer
{
public:
    mean_explainer(const model& taught, const classifier_settings& settings)
        : d_classes(class_numbers(taught)), d_groups(groups_per_class(taught)),
          d_typical(d_groups.size())
    {
        for (size_t q = 0; q < taught.view_sizes.size(); ++q)
            d_views.emplace_back(taught, settings, q, d_classes, d_groups);
        std::vector<double> least(d_typical.size(), INFINITY);
        for (size_t j = 0; j < d_classes.size(); ++j) {
            double stray = 0;
            for (const auto& view : d_views)
                stray += view.stray(j);
            if (stray < least[d_classes[j]]) {
                least[d_classes[j]] = stray;
                d_typical[d_classes[j]] = j;
            }
        }
    }

    std::vector<verdict> explain(const double* features, size_t count, size_t size,
                                 const classifier_settings& settings, size_t threads,
                                 bool per_view) const override
    {
        constexpr size_t batch = 256;
        std::vector<verdict> verdicts(count);
        in_batches(count, batch, threads, [&] {
            return [&, work = view_means::scratch()](size_t first, size_t events) mutable {
                for (size_t e = first; e < first + events; ++e)
                    judge(features + e * size, settings, per_view, work, verdicts[e]);
            };
        });
        return verdicts;
    }

    void explain_held_out(const std::vector<held_out>& cases, const classifier_settings& settings,
                          const reporter& report) const override
    {
        view_means::scratch work;
        verdict result;
        for (size_t n = 0; n < cases.size(); ++n) {
            judge(cases[n], settings, false, work, result);
            if (!report(n, result))
                return;
        }
    }

    std::optional<size_t> nearest_class(const held_out& tried, size_t view) const override
    {
        view_means::scratch work;
        if (!d_views[view].compare(tried, work))
            return std::nullopt;
        const auto first = work.similarities.begin();
        return std::max_element(first, first + d_typical.size()) - first;
    }

private:
    /// As for one example, a class explains the square of its similarity.
    template <class Event>
    void judge(const Event& event, const classifier_settings& settings, bool per_view,
               view_means::scratch& work, verdict& result) const
    {
        const size_t classes = d_typical.size(), views = d_views.size();
        auto& residuals = result.residuals;
        residuals.assign(classes, 0);
        result.view_residuals.assign(per_view ? classes * views : 0, NAN);
        double total_weight = 0;
        for (size_t q = 0; q < views; ++q) {
            if (!d_views[q].compare(event, work))
                continue;
            total_weight += settings.weights[q];
            for (size_t c = 0; c < classes; ++c) {
                const double left = 1 - std::norm(double(work.similarities[c]));
                residuals[c] += settings.weights[q] * left;
                if (per_view)
                    result.view_residuals[c * views + q] = left;
            }
        }
        for (double& residual : residuals)
            residual = total_weight > 0 ? residual / total_weight : 1;
        result.nearest = std::min_element(residuals.begin(), residuals.end()) - residuals.begin();
        result.strangeness = strangeness_among(residuals, result.nearest);
        result.support.assign(residuals[result.nearest] < 1 ? 1 : 0, d_typical[result.nearest]);
        result.example = result.support.empty() ? std::nullopt : std::optional(result.support[0]);
        if (per_view && result.example) {
            const double* own = &result.view_residuals[result.nearest * views];
            result.example_residuals.assign(own, own + views);
        }
    }

    std::vector<size_t> d_classes, d_groups;
    std::vector<size_t> d_typical; ///< per class, the example nearest to its mean
    std::vector<view_means> d_views;
};

} // namespace

std::unique_ptr<explainer> explainer_by_class_means(const model& taught,
                                                    const classifier_settings& settings)
{
    return std::make_unique<mean_explainer>(taught, settings);
}

} // namespace gr::sparsefusion::classification
