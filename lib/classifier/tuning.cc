#include "classifier/tuning.h"

#include "classifier/embedding.h"
#include "classifier/series.h"
#include "classifier/strangers.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace gr::sparsefusion::classification {
namespace {

/// In mistakes: what it costs if every known event looks stranger than the strangers. That settles
/// close calls. More would trade naming for refusing, and let fewer candidates stop early.
constexpr double confusion_cost = 20;

/// In standard errors of a count. With less, chance picks among the candidates; with a whole one,
/// small sets keep the first even where it is clearly worse.
constexpr double least_lead = 0.5;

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

/// A point of the grid.
struct candidate {
    kernel_type kernel;
    bool standardize;
    size_t sparsity;
    double ridge;
    std::vector<double> merits = {}; ///< factors on the views' usual weights; none for 1
    double narrower = 1;             ///< divides the natural widths
};

class grid_search
{
public:
    explicit grid_search(const model& taught) : d_model(taught), d_options(taught.options)
    {
        for (size_t q = 0; q < taught.view_sizes.size(); ++q)
            d_views.emplace_back(taught, q);
        auto counts = groups_per_class(taught);
        std::sort(counts.begin(), counts.end());
        // One example per class leaves nothing to average over; with more, rivals take places too.
        d_atoms = std::min(4 * counts[counts.size() / 2] - 3, most_usual_atoms);
        // Complex events usually have an arbitrary gain and phase, which the linear kernel ignores.
        d_usual_kernel = taught.is_complex ? kernel_type::linear : kernel_type::gaussian;
        d_choice = { d_usual_kernel, !taught.is_complex, d_options.preferred_sparsity.value_or(1),
                     usual_ridge };
        d_best.cases = leave_group_out(taught);
    }

    /// One row of the grid after another, each through the choice so far.
    validation run()
    {
        consider(d_choice);
        try_methods();
        try_spaces();
        try_weights();
        try_widths();
        try_methods();
        return d_best;
    }

private:
    void try_methods()
    {
        candidate next = d_choice;
        const auto kernel = next.kernel == kernel_type::mean ? d_usual_kernel : next.kernel;
        next.kernel = kernel_type::mean;
        consider(next);
        next.kernel = kernel;
        next.ridge = usual_ridge;
        for (const size_t atoms : { d_atoms, size_t(1), size_t(3) }) {
            next.sparsity = atoms;
            consider(next);
        }
        next.sparsity = std::min(3 * d_atoms, most_broad_atoms);
        next.ridge = broad_ridge;
        consider(next);
    }

    void try_spaces()
    {
        candidate next = d_choice;
        for (const auto kernel : { d_choice.kernel, kernel_type::gaussian, kernel_type::linear })
            for (const bool standardize : { true, false }) {
                next.kernel = kernel;
                next.standardize = standardize;
                consider(next);
            }
    }

    void try_weights()
    {
        if (d_views.size() == 1 || d_best.mistakes == 0)
            return;
        candidate next = d_choice;
        next.merits = view_merits(d_model, d_best);
        consider(next);
        for (double& merit : next.merits)
            merit = std::pow(merit, 3);
        consider(next);
    }

    /// Narrow Gaussians follow classes that wind around each other.
    void try_widths()
    {
        candidate next = d_choice;
        for (const double narrower : { narrowing, narrowing * narrowing }) {
            next.narrower = narrower;
            consider(next);
        }
    }

    /// The nearest candidate that keeps to the options, without what has no effect on it.
    candidate allowed(candidate wanted) const
    {
        if (wanted.kernel == kernel_type::mean && (d_options.sparsity || d_options.ridge))
            wanted.kernel = d_usual_kernel; // those two are a pursuit's
        wanted.kernel = d_options.kernel.value_or(wanted.kernel);
        wanted.standardize = d_options.standardize.value_or(wanted.standardize);
        wanted.sparsity =
            wanted.kernel == kernel_type::mean ? 1 : d_options.sparsity.value_or(wanted.sparsity);
        wanted.ridge = d_options.ridge.value_or(wanted.sparsity > 1 ? wanted.ridge : usual_ridge);
        if (!d_options.weights.empty())
            wanted.merits.clear();
        if (!d_options.widths.empty() || wanted.kernel != kernel_type::gaussian ||
            wanted.sparsity == 1)
            wanted.narrower = 1;
        return wanted;
    }

    classifier_settings settings_of(const candidate& point) const
    {
        auto weights = d_options.weights.empty() ? d_options.preferred_weights : d_options.weights;
        weights.resize(d_views.size(), 1);
        for (size_t q = 0; q < point.merits.size(); ++q)
            weights[q] *= point.merits[q];
        auto widths = d_options.widths;
        for (size_t q = widths.size(); q < d_views.size(); ++q)
            widths.push_back(d_views[q].natural_width(point.standardize) / point.narrower);
        return { point.sparsity,          point.kernel, point.standardize,
                 summing_to_one(weights), widths,       point.ridge };
    }

    void consider(candidate point)
    {
        point = allowed(std::move(point));
        const auto& [kernel, standardize, sparsity, ridge, merits, narrower] = point;
        if (d_cost_to_beat <= 0 ||
            !d_tried.emplace(kernel, standardize, sparsity, ridge, merits, narrower).second)
            return;
        const auto settings = settings_of(point);
        auto tried =
            validate(d_model, settings, explainer_for(settings), d_best.cases, d_cost_to_beat);
        if (tried.lost >= d_cost_to_beat)
            return;
        const double confused = confusion(tried.verdicts, verdicts_on_strangers(d_model, tried));
        const double cost = tried.lost + confusion_cost * confused * tried.mean_weight;
        if (cost >= d_cost_to_beat)
            return;
        d_cost_to_beat = cost - least_lead * std::sqrt(cost);
        d_best = std::move(tried);
        d_choice = std::move(point);
    }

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

    const model& d_model;
    const classifier_options& d_options;
    std::vector<view_statistics> d_views;
    size_t d_atoms;
    kernel_type d_usual_kernel;
    candidate d_choice;
    double d_cost_to_beat = HUGE_VAL;
    validation d_best;   ///< of the choice
    validation d_latest; ///< only its settings and explainer
    std::set<std::tuple<kernel_type, bool, size_t, double, std::vector<double>, double>> d_tried;
};

} // namespace

validation choose_settings(const model& taught)
{
    if (taught.is_series())
        return validate_series(taught);
    const size_t most =
        std::min(most_searched, std::sqrt(most_gram_entries / taught.view_sizes.size()));
    if (taught.examples.size() <= most)
        return grid_search(taught).run();
    const auto settings = grid_search(thinned(taught, most)).run().settings;
    return validate(taught, settings, explainer::make(taught, settings), leave_group_out(taught));
}

} // namespace gr::sparsefusion::classification
