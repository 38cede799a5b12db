#include "classifier/series.h"

#include "classifier/ridge_regression.h"
#include "classifier/series_features.h"
#include "kernels/inner_products.h"
#include "support/threads.h"

#include <cmath>
#include <set>

namespace gr::sparsefusion::classification {
namespace {

/// Beside an example's mean square length. Accuracy is flat from a tenth of this to ten times it.
constexpr double series_ridge = 0.05;

/// Of a class, the examples that an event is compared with. More would cost more than its features.
constexpr size_t most_exemplars = 16;

/// Some of leave_group_out's cases, since their groups' joint size costs its cube.
std::vector<held_out> series_cases(const model& taught)
{
    constexpr size_t enough = 300;
    std::vector<held_out> cases;
    std::set<const void*> groups;
    size_t hidden = 0;
    for (const held_out& tried : leave_group_out(taught))
        if (hidden < enough || groups.count(tried.hidden.get())) {
            hidden += groups.insert(tried.hidden.get()).second ? tried.hidden->size() : 0;
            cases.push_back(tried);
        }
    return cases;
}

/// Per feature, a gain that favours the banks in which the classes differ, since noise may fill the
/// finer time scales. A bank's merit is the share of its variance that lies between the classes,
/// beyond chance (ε²; Kelley 1935). The rows are centred, and keep their mean square length.
Eigen::ArrayXf bank_gains(const matrix<float>& rows, const std::vector<size_t>& classes,
                          const std::vector<size_t>& banks)
{
    constexpr double least_merit = 0.005; // about what chance leaves in 100 examples
    const auto sizes = class_sizes(classes);
    const size_t class_count = sizes.size();
    matrix<float> sums = matrix<float>::Zero(class_count, rows.cols());
    Eigen::ArrayXf total = Eigen::ArrayXf::Zero(rows.cols()), between = total;
    for (size_t n = 0; n < classes.size(); ++n) {
        sums.row(classes[n]) += rows.row(n);
        total += rows.row(n).array().square().transpose();
    }
    for (size_t c = 0; c < class_count; ++c)
        between += sums.row(c).array().square().transpose() / sizes[c];
    const double chance = (class_count - 1.0) / std::max(classes.size() - 1.0, 1.0);
    std::vector<double> excess(1 + *std::max_element(banks.begin(), banks.end())), whole = excess;
    for (size_t k = 0; k < banks.size(); ++k) {
        excess[banks[k]] += between[k] - chance * total[k];
        whole[banks[k]] += total[k];
    }
    Eigen::ArrayXf merits(rows.cols());
    for (size_t k = 0; k < banks.size(); ++k)
        merits[k] = least_merit + std::max(excess[banks[k]], 0.0) / (whole[banks[k]] + 1e-30);
    return (merits * (total.sum() + 1e-30F) / ((merits * total).sum() + 1e-30F)).sqrt();
}

class series_explainer : public explainer
{
public:
    series_explainer(const model& taught, const classifier_settings& settings)
        : d_classes(class_numbers(taught)), d_features(taught), d_cases(series_cases(taught)),
          d_examples(standardized(taught)),
          d_fit(d_examples, d_classes, ridges(taught, settings.ridge), d_cases),
          d_exemplars(d_fit.weights.rows())
    {
        for (const size_t n : scattered(d_classes.size())) {
            if (d_exemplars[d_classes[n]].size() < most_exemplars)
                d_exemplars[d_classes[n]].push_back(n);
        }
    }

    const std::vector<held_out>& cases() const { return d_cases; }

    std::vector<verdict> explain(const double* events, size_t count, size_t size,
                                 const classifier_settings&, size_t threads,
                                 bool per_view) const override
    {
        constexpr size_t batch = 8;
        std::vector<verdict> verdicts(count);
        in_batches(count, batch, threads, [&] {
            return [&, work = series_features::scratch(),
                    point = Eigen::RowVectorXf(d_features.size())](size_t first,
                                                                   size_t taken) mutable {
                for (size_t e = first; e < first + taken; ++e) {
                    d_features.measure(events + e * size, size, work, point.data());
                    verdicts[e] = judge(point, work.is_live, per_view);
                }
            };
        });
        return verdicts;
    }

    /// A case that hides its whole class is a stranger, whom the nearest of the other examples
    /// judges.
    void explain_held_out(const std::vector<held_out>& cases, const classifier_settings&,
                          const reporter& report) const override
    {
        for (size_t n = 0; n < cases.size(); ++n) {
            const auto own =
                std::find_if(d_cases.begin(), d_cases.end(), [&](const held_out& each) {
                    return each.example == cases[n].example && each.hidden == cases[n].hidden;
                });
            const auto point = d_examples.row(cases[n].example);
            column<double> scores;
            if (own != d_cases.end()) {
                scores = d_fit.held_out_scores.row(own - d_cases.begin());
            } else {
                scores = products(point.data(), 0, point.size());
                scores[d_classes[cases[n].example]] = -HUGE_VAL;
            }
            if (!report(n, verdict_of(scores, point.data(), 1, *cases[n].hidden)))
                return;
        }
    }

    std::optional<size_t> nearest_class(const held_out&, size_t) const override
    {
        return std::nullopt;
    }

private:
    static std::vector<double> ridges(const model& taught, double ridge)
    {
        auto each = weights_within_classes(taught);
        for (double& weight : each)
            weight = ridge / weight;
        return each;
    }

    /// The examples' features. A missing one is at its mean, which is 0.
    matrix<float> standardized(const model& taught)
    {
        matrix<float> rows(taught.examples.size(), d_features.size());
        series_features::scratch work;
        Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(rows.cols()), sums = counts, squares = counts;
        for (Eigen::Index n = 0; n < rows.rows(); ++n) {
            d_features.measure(taught.examples[n].features.data(), taught.feature_count(), work,
                               &rows(n, 0));
            for (Eigen::Index k = 0; k < rows.cols(); ++k)
                if (const double value = rows(n, k); !std::isnan(value)) {
                    counts[k] += 1;
                    sums[k] += value;
                    squares[k] += value * value;
                }
        }
        constexpr double least_variance = 1e-12;
        const Eigen::ArrayXd means = sums / counts.max(1),
                             variances = squares / counts.max(1) - means.square();
        const double varying = (variances > least_variance).count();
        d_centres = means.cast<float>();
        d_scales =
            (variances > least_variance).select((variances * varying).rsqrt(), 0).cast<float>();
        for (auto row : rows.rowwise())
            standardize(row.data());
        const Eigen::ArrayXf gains = bank_gains(rows, d_classes, d_features.banks());
        d_scales *= gains;
        for (auto row : rows.rowwise())
            row.array() *= gains.transpose();
        return rows;
    }

    /// Returns the share of the features that are there.
    double standardize(float* features) const
    {
        auto all = Eigen::ArrayXf::Map(features, d_scales.size());
        all = (all - d_centres) * d_scales;
        if (!std::isnan(all.sum()))
            return 1;
        const double missing = all.isNaN().count();
        all = all.isNaN().select(0, all);
        return 1 - missing / all.size();
    }

    /// Per class, what some of the features add to its score.
    column<double> products(const float* point, size_t first, size_t count) const
    {
        std::vector<const float*> rows;
        for (const auto& row : d_fit.weights.rowwise())
            rows.push_back(row.data() + first);
        column<double> sums(rows.size());
        point += first;
        kernels::inner_products(&point, 1, rows.data(), rows.size(), count, sums.data());
        return sums;
    }

    verdict judge(Eigen::RowVectorXf& point, const std::vector<bool>& is_live, bool per_view) const
    {
        const double present = standardize(point.data());
        const size_t sensors = is_live.size(), classes = d_exemplars.size();
        verdict result;
        result.residuals.assign(classes, 1);
        if (present > 0)
            result =
                verdict_of(d_fit.intercepts + products(point.data(), 0, point.size()) / present,
                           point.data(), present, {});
        result.view_residuals.assign(per_view ? classes * sensors : 0, NAN);
        for (size_t q = 0; q < sensors && per_view; ++q) {
            const size_t first = d_features.first_of(q), count = d_features.first_of(q + 1) - first;
            if (!is_live[q] || count == 0 || present == 0)
                continue;
            const column<double> alone =
                products(point.data(), first, count) * point.size() / (count * present);
            for (size_t c = 0; c < classes; ++c)
                result.view_residuals[c * sensors + q] = 1 - d_fit.intercepts[c] - alone[c];
        }
        return result;
    }

    verdict verdict_of(const column<double>& scores, const float* point, double present,
                       const std::vector<size_t>& hidden) const
    {
        verdict result;
        for (const double score : scores)
            result.residuals.push_back(1 - score);
        scores.maxCoeff(&result.nearest);

        std::vector<const float*> rows{ point };
        std::vector<size_t> candidates;
        for (const size_t n : d_exemplars[result.nearest])
            if (!std::binary_search(hidden.begin(), hidden.end(), n)) {
                candidates.push_back(n);
                rows.push_back(&d_examples(n, 0));
            }
        std::vector<double> overlaps(rows.size());
        kernels::inner_products(&point, 1, rows.data(), rows.size(), d_examples.cols(),
                                overlaps.data());
        double least = INFINITY;
        for (size_t k = 0; k < candidates.size(); ++k)
            if (const double distance =
                    (overlaps[0] - 2 * overlaps[k + 1]) / present + d_squares[candidates[k]];
                distance < least) {
                least = distance;
                result.example = candidates[k];
            }
        if (result.example) // two examples are a squared distance of 2 apart, on average
            result.support = { *result.example };
        result.strangeness = 1 - std::exp(-std::max(least, 0.0) / 2);
        return result;
    }

    std::vector<size_t> d_classes;
    series_features d_features;
    std::vector<held_out> d_cases;
    Eigen::ArrayXf d_centres, d_scales; ///< set with d_examples
    matrix<float> d_examples;
    column<float> d_squares = d_examples.rowwise().squaredNorm();
    ridge_regression d_fit;
    std::vector<std::vector<size_t>> d_exemplars; ///< per class
};

} // namespace

std::unique_ptr<explainer> explainer_of_series(const model& taught,
                                               const classifier_settings& settings)
{
    return std::make_unique<series_explainer>(taught, settings);
}

validation validate_series(const model& taught)
{
    const size_t sensors = taught.view_sizes.size();
    const classifier_settings settings{ 1,
                                        kernel_type::linear,
                                        true,
                                        std::vector(sensors, 1.0 / sensors),
                                        std::vector(sensors, 1.0),
                                        taught.options.ridge.value_or(series_ridge) };
    const auto fitted = std::make_shared<series_explainer>(taught, settings);
    return validate(taught, settings, fitted, fitted->cases());
}

} // namespace gr::sparsefusion::classification
