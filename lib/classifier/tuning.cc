#include "classifier/tuning.h"

#include "classifier/embedding.h"
#include "classifier/series.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace gr::sparsefusion::classification {
namespace {

/// In standard errors: the one-standard-error rule (Breiman and others 1984).
constexpr double significant_lead = 1;

/// Beside a similarity of 1. The broad one spreads a fit over many examples, to average out noise.
constexpr double usual_ridge = 0.5, broad_ridge = 3;

/// Further atoms cost time and no longer change verdicts.
constexpr size_t most_usual_atoms = 15, most_broad_atoms = 30;

/// Each Gaussian that is tried is so many times narrower, in squared distance, than the last.
constexpr double narrowing = 6;

/// The search sees at most so many examples, and so many entries of Gram matrices (64 MB).
constexpr double most_searched = 1000, most_gram_entries = 16e6;

std::vector<double> summing_to_one(std::vector<double> weights)
{
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights)
        weight /= total;
    return weights;
}

auto key_of(const classifier_settings& s)
{
    return std::tuple(s.sparsity, s.kernel, s.standardize, s.weights, s.widths, s.ridge);
}

/// The choice so far, and the rule by which a candidate replaces it.
class selection
{
public:
    selection(const model& taught, const classifier_settings& first)
        : d_model(taught), d_truths(taught)
    {
        d_best.cases = leave_group_out(taught);
        consider(first, -HUGE_VAL);
    }

    const validation& best() const { return d_best; }

    void consider(const classifier_settings& candidate, double lead = significant_lead)
    {
        // Angles give wider margins than distances do, whatever they name.
        const bool has_margin = candidate.sparsity == 1 &&
                                (candidate.kernel != kernel_type::linear || d_model.is_complex);
        const auto goes_on = [&](double wins, double losses, size_t mistakes) {
            return mcnemar(wins, losses) > lead || (has_margin && mistakes == 0);
        };
        if (!goes_on(d_truths.lost_by(d_best), 0, 0) || !d_tried.insert(key_of(candidate)).second)
            return;
        auto tried = race(d_truths, candidate, explainer_for(candidate), d_best, goes_on);
        if (!tried)
            return;
        const bool is_faultless = has_margin && tried->mistakes == 0;
        const double margin = is_faultless ? least_margin(*tried) : 0;
        if (is_faultless && mcnemar(d_truths.lost_by(d_best), 0) <= lead && margin <= d_margin)
            return;
        d_best = std::move(*tried);
        d_margin = margin;
    }

    /// Per view, how often it alone names a held-out example, beyond what guessing does.
    std::vector<double> view_merits() const
    {
        constexpr double least_merit = 0.01; // a view may be the only one left when sensors die
        std::vector<double> sizes(d_truths.classes.size()), merits(d_model.view_sizes.size());
        for (const size_t c : d_truths.classes)
            sizes[c] += 1;
        for (const held_out& tried : d_best.cases) {
            const size_t truth = d_truths.classes[tried.example];
            const double chance = (sizes[truth] - 1) / (d_truths.classes.size() - 1);
            for (size_t q = 0; q < merits.size(); ++q)
                merits[q] += (d_best.explainer->nearest_class(tried, q) == truth) - chance;
        }
        for (double& merit : merits)
            merit = std::max(merit / d_best.cases.size(), least_merit);
        return merits;
    }

private:
    /// Explainers are costly, so the latest and the best one's serve again where they can.
    std::shared_ptr<const explainer> explainer_for(const classifier_settings& wanted)
    {
        for (const validation* made : { &d_latest, &d_best })
            if (const auto& had = made->settings;
                made->explainer && had.kernel == wanted.kernel && had.widths == wanted.widths &&
                had.standardize == wanted.standardize && (had.sparsity > 1 || wanted.sparsity == 1))
                return made->explainer;
        d_latest.explainer.reset(); // first, so that its memory serves again
        d_latest.settings = wanted;
        return d_latest.explainer = explainer::make(d_model, wanted);
    }

    /// The least ratio of a held-out example's squared distances to another class and to its own.
    double least_margin(const validation& faultless) const
    {
        const auto distance = [&](const verdict& named) {
            return -std::log(std::clamp(1 - named.residuals[named.nearest], 1e-12, 1 - 1e-6));
        };
        classifier_settings alone = faultless.settings;
        alone.ridge = 0;
        std::vector<double> to_own(d_truths.classes.size());
        const auto& cases = faultless.cases;
        faultless.explainer->explain_held_out(cases, alone, [&](size_t n, const verdict& named) {
            to_own[cases[n].example] = distance(named);
            return true;
        });
        std::optional<double> least;
        const auto strangers = leave_class_out(d_model);
        faultless.explainer->explain_held_out(
            strangers, alone, [&](size_t n, const verdict& named) {
                if (const double own = to_own[strangers[n].example]; own > 0)
                    least = std::min(least.value_or(INFINITY), distance(named) / own);
                return true;
            });
        return least.value_or(0);
    }

    const model& d_model;
    truths d_truths;
    std::set<decltype(key_of({}))> d_tried;
    validation d_best;
    validation d_latest; ///< only its settings and explainer
    double d_margin = 0; ///< the best one's, if it is faultless and needs no pursuit
};

/// The settings that the options allow, one row of the grid at a time.
class grid
{
public:
    explicit grid(const model& taught) : d_options(taught.options)
    {
        for (size_t q = 0; q < taught.view_sizes.size(); ++q)
            d_views.emplace_back(taught, q);
        auto counts = groups_per_class(taught);
        std::sort(counts.begin(), counts.end());
        // One example per class leaves nothing to average over; with more, rivals take places too.
        d_atoms = std::min(4 * counts[counts.size() / 2] - 3, most_usual_atoms);

        // Complex events usually have an arbitrary gain and phase, which the linear kernel ignores.
        const auto kernel = taught.is_complex ? kernel_type::linear : kernel_type::gaussian;
        usual = in_space({}, d_options.kernel.value_or(kernel),
                         d_options.standardize.value_or(!taught.is_complex));
        usual.sparsity =
            usual.kernel == kernel_type::mean
                ? 1
                : d_options.sparsity.value_or(d_options.preferred_sparsity.value_or(d_atoms));
        usual.ridge = d_options.ridge.value_or(usual_ridge);
        usual.weights = d_options.weights.empty() ? d_options.preferred_weights : d_options.weights;
        usual.weights.resize(d_views.size(), 1);
        usual.weights = summing_to_one(usual.weights);
    }

    classifier_settings usual;

    std::vector<classifier_settings> spaces(const classifier_settings& from) const
    {
        std::vector<classifier_settings> row;
        for (const auto kernel : { from.kernel, kernel_type::gaussian, kernel_type::linear })
            for (const bool standardize : { true, false })
                if (d_options.kernel.value_or(kernel) == kernel &&
                    d_options.standardize.value_or(standardize) == standardize)
                    row.push_back(in_space(from, kernel, standardize));
        return row;
    }

    std::vector<classifier_settings> weights(classifier_settings from,
                                             const selection& chosen) const
    {
        std::vector<classifier_settings> row;
        if (!d_options.weights.empty() || d_views.size() == 1 || chosen.best().mistakes == 0)
            return row;
        const auto merits = chosen.view_merits();
        for (const int power : { 1, 3 }) {
            for (size_t q = 0; q < merits.size(); ++q)
                from.weights[q] = usual.weights[q] * std::pow(merits[q], power);
            from.weights = summing_to_one(from.weights);
            row.push_back(from);
        }
        return row;
    }

    /// Narrow Gaussians follow classes that wind around each other.
    std::vector<classifier_settings> widths(classifier_settings from) const
    {
        std::vector<classifier_settings> row;
        while (d_options.widths.empty() && from.kernel == kernel_type::gaussian &&
               from.sparsity > 1 && row.size() < 2) {
            for (double& width : from.widths)
                width /= narrowing;
            row.push_back(from);
        }
        return row;
    }

    std::vector<classifier_settings> sparsities(classifier_settings from) const
    {
        std::vector<classifier_settings> row;
        if (d_options.sparsity || d_options.kernel == kernel_type::mean)
            return row;
        if (from.kernel == kernel_type::mean)
            from.kernel = kernel_type::gaussian;
        for (const size_t atoms : { size_t(1), size_t(3), d_atoms }) {
            from.sparsity = atoms;
            row.push_back(from);
        }
        from.sparsity = std::min(3 * d_atoms, most_broad_atoms);
        from.ridge = d_options.ridge.value_or(broad_ridge);
        row.push_back(from);
        return row;
    }

    classifier_settings in_space(classifier_settings from, kernel_type kernel,
                                 bool standardize) const
    {
        from.kernel = kernel;
        from.standardize = standardize;
        from.widths = d_options.widths;
        for (size_t q = from.widths.size(); q < d_views.size(); ++q)
            from.widths.push_back(d_views[q].natural_width(standardize));
        return from;
    }

private:
    const classifier_options& d_options;
    std::vector<view_statistics> d_views;
    size_t d_atoms;
};

/// Not where no held-out example could show a mean's faults: with one class, or with a class that
/// has several examples of one group.
bool may_use_means(const model& taught)
{
    const auto classes = class_numbers(taught), counts = groups_per_class(taught);
    std::vector<size_t> seen(counts.size());
    return counts.size() > 1 && !taught.options.kernel && !taught.options.sparsity &&
           !taught.options.ridge && std::none_of(classes.begin(), classes.end(), [&](size_t c) {
               return counts[c] == 1 && ++seen[c] > 1;
           });
}

validation search(const model& taught, const grid& candidates, bool try_means)
{
    auto means = candidates.in_space(candidates.usual, kernel_type::mean,
                                     taught.options.standardize.value_or(true));
    means.sparsity = 1;
    // The means challenge the usual settings, but are cheaper to try first.
    selection chosen(taught, try_means ? means : candidates.usual);
    if (try_means && (chosen.best().mistakes > 0 || chosen.best().cases.empty()))
        chosen.consider(candidates.usual, -significant_lead);

    const auto consider = [&](const std::vector<classifier_settings>& row) {
        for (const auto& candidate : row)
            chosen.consider(candidate);
    };
    consider(candidates.sparsities(chosen.best().settings));
    consider(candidates.spaces(chosen.best().settings));
    consider(candidates.weights(chosen.best().settings, chosen));
    consider(candidates.widths(chosen.best().settings));
    consider(candidates.sparsities(chosen.best().settings));
    return chosen.best();
}

} // namespace

validation choose_settings(const model& taught)
{
    if (taught.is_series())
        return validate_series(taught);
    const size_t most =
        std::min(most_searched, std::sqrt(most_gram_entries / taught.view_sizes.size()));
    const grid candidates(taught);
    const bool try_means = may_use_means(taught);
    if (taught.examples.size() <= most)
        return search(taught, candidates, try_means);
    return selection(taught, search(thinned(taught, most), candidates, try_means).settings).best();
}

} // namespace gr::sparsefusion::classification
