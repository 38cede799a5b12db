#include "sparse/tuning.h"

#include "sparse/rehearsal.h"
#include "sparse/view_space.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::sparsefusion::sparse {
namespace {

std::vector<double> summing_to_one(std::vector<double> weights)
{
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights)
        weight /= total;
    return weights;
}

/// Per view, the mean squared distance between examples. Where they are all alike, the view's own
/// size is the only scale there is.
std::vector<double> natural_widths(const std::vector<view_statistics>& views, bool standardized)
{
    std::vector<double> widths;
    for (const auto& view : views) {
        const double spread = view.spread(standardized);
        const double energy =
            std::inner_product(view.means.begin(), view.means.end(), view.means.begin(), 0.0);
        widths.push_back(spread > 1e-290 ? spread : energy > 1e-290 ? energy : 1);
    }
    return widths;
}

/// The ways of comparing views that the options allow. The first is the default.
std::vector<classifier_settings> candidate_spaces(const model& taught)
{
    const auto& options = taught.options;
    std::vector<view_statistics> views;
    for (size_t q = 0; q < taught.view_sizes.size(); ++q)
        views.emplace_back(taught, q);

    classifier_settings space;
    // One example per class leaves nothing to average over; with more, rivals take places too.
    space.sparsity =
        options.sparsity.value_or(std::min<size_t>(4 * typical_group_count(taught) - 3, 15));
    space.ridge = options.ridge.value_or(0.5);
    space.weights = options.weights;
    space.weights.resize(views.size(), 1);
    space.weights = summing_to_one(space.weights);

    // Complex events usually have an arbitrary gain and phase, which the linear kernel ignores.
    const auto usual = taught.is_complex ? kernel_type::linear : kernel_type::gaussian;
    const auto other = taught.is_complex ? kernel_type::gaussian : kernel_type::linear;
    std::vector<classifier_settings> spaces;
    for (const auto kernel : { usual, other })
        for (const bool standardize : { !taught.is_complex, taught.is_complex }) {
            if (options.kernel.value_or(kernel) != kernel ||
                options.standardize.value_or(standardize) != standardize)
                continue;
            space.kernel = kernel;
            space.standardize = standardize;
            space.widths =
                options.widths.empty() ? natural_widths(views, standardize) : options.widths;
            spaces.push_back(space);
        }
    return spaces;
}

size_t mistakes(const std::vector<bool>& hits)
{
    return std::count(hits.begin(), hits.end(), false);
}

/// Keeps the best settings so far. With few examples most differences are luck, so a challenger
/// must do clearly better on the same probes.
class contest
{
public:
    contest(model rehearsed, classifier_settings favourite)
        : d_model(std::move(rehearsed)), d_classes(class_numbers(d_model)),
          d_probes(known_probes(d_model)),
          d_first_probes(d_probes.begin(),
                         d_probes.begin() + std::min<size_t>(d_probes.size(), 50)),
          d_leader(std::move(favourite)), d_space(explainer::make(d_model, d_leader)),
          d_leader_hits(hits(*d_space, d_leader, { d_leader.sparsity }, d_probes).front())
    {
    }

    const classifier_settings& leader() const { return d_leader; }

    /// Whether the leader makes so few mistakes that nothing can clearly beat it.
    bool decided() const { return mistakes(d_leader_hits) < 3; }

    /// For settings that differ from the leader's in kernel, standardization, widths or ridge.
    void try_space(const classifier_settings& challenger)
    {
        if (decided())
            return;
        auto space = explainer::make(d_model, challenger);
        if (challenge(*space, challenger, { challenger.sparsity }))
            d_space = std::move(space);
    }

    void try_weights(const std::vector<double>& weights)
    {
        auto challenger = d_leader;
        challenger.weights = summing_to_one(weights);
        challenge(*d_space, challenger, { challenger.sparsity });
    }

    void try_sparsities(const std::vector<size_t>& ascending)
    {
        challenge(*d_space, d_leader, ascending);
    }

    /// Settles for the nearest example alone if that names every probe. More examples can then
    /// only do harm: in a view that the classes share, they take coefficients from the right one.
    /// With no mistakes to count, the wider margin decides whether to standardize.
    bool try_nearest_example(const std::vector<classifier_settings>& spaces)
    {
        constexpr size_t enough_for_a_margin = 12;
        double widest = least_margin(d_model, *d_space, d_leader);
        if (spaces.size() > 1 && spaces[1].kernel == d_leader.kernel &&
            d_probes.size() >= enough_for_a_margin) {
            const double other =
                least_margin(d_model, *explainer::make(d_model, spaces[1]), spaces[1]);
            if (other > std::max(widest, 1.0)) {
                widest = other;
                d_leader = spaces[1];
            }
        }
        if (widest > 1)
            d_leader.sparsity = 1;
        return widest > 1;
    }

    /// For the same reason, the nearest example need not win clearly if it errs at most once.
    void favour_nearest_example()
    {
        const auto right = hits(*d_space, d_leader, { 1 }, d_probes).front();
        if (right.size() >= 20 && mistakes(right) <= std::min<size_t>(1, mistakes(d_leader_hits))) {
            d_leader.sparsity = 1;
            d_leader_hits = right;
        }
    }

    /// How often each view alone names a probe by its nearest example, beyond what guessing does.
    std::vector<double> view_merits() const
    {
        std::vector<double> sizes(d_classes.size());
        for (const size_t c : d_classes)
            sizes[c] += 1;
        double chance = 0;
        for (const auto& probe : d_probes)
            chance += (sizes[d_classes[probe.example]] - 1) / (d_classes.size() - 1);

        std::vector<double> merits;
        for (size_t q = 0; q < d_leader.weights.size(); ++q) {
            double right = 0;
            for (const auto& probe : d_probes)
                if (const auto nearest = d_space->nearest_example(probe, q))
                    right += d_classes[*nearest] == d_classes[probe.example];
            // No view drops to 0: it may be the only one left when sensors die.
            merits.push_back(std::max((right - chance) / d_probes.size(), 0.01));
        }
        return merits;
    }

private:
    /// Per sparsity and probe, whether it is named rightly.
    std::vector<std::vector<bool>> hits(const explainer& space, const classifier_settings& settings,
                                        const std::vector<size_t>& sparsities,
                                        const std::vector<explainer::probe>& probes) const
    {
        std::vector<std::vector<bool>> right(sparsities.size(), std::vector<bool>(probes.size()));
        space.rehearse(probes, settings, sparsities,
                       [&](size_t n, size_t k, const verdict& result) {
                           right[k][n] = !result.support.empty() &&
                                         result.nearest == d_classes[probes[n].example];
                       });
        return right;
    }

    /// Over the leader, in standard errors: a sign test on the probes where the two differ.
    double lead(const std::vector<bool>& right) const
    {
        double wins = 0, losses = 0;
        for (size_t n = 0; n < right.size(); ++n) {
            wins += right[n] && !d_leader_hits[n];
            losses += !right[n] && d_leader_hits[n];
        }
        return (wins - losses) / std::sqrt(std::max(wins + losses, 1.0));
    }

    bool challenge(const explainer& space, classifier_settings challenger,
                   const std::vector<size_t>& sparsities)
    {
        // A first look spares most of the work on a hopeless challenger.
        if (d_probes.size() > 2 * d_first_probes.size() && sparsities.size() == 1 &&
            lead(hits(space, challenger, sparsities, d_first_probes).front()) < -1.5)
            return false;
        bool won = false;
        const auto right = hits(space, challenger, sparsities, d_probes);
        for (size_t k = 0; k < sparsities.size(); ++k)
            if (lead(right[k]) > 1.5) {
                challenger.sparsity = sparsities[k];
                d_leader = challenger;
                d_leader_hits = right[k];
                won = true;
            }
        return won;
    }

    model d_model;
    std::vector<size_t> d_classes;
    std::vector<explainer::probe> d_probes;
    std::vector<explainer::probe> d_first_probes;
    classifier_settings d_leader;
    std::unique_ptr<explainer> d_space;
    std::vector<bool> d_leader_hits;
};

void tune_weights(contest& best)
{
    auto merits = best.view_merits();
    best.try_weights(merits);
    for (double& merit : merits)
        merit *= merit * merit;
    best.try_weights(merits);
}

/// Narrows the Gaussians while that helps, as it does where classes wind around each other.
void tune_widths(contest& best)
{
    auto narrower = best.leader();
    for (int round = 0; round < 3 && narrower.widths == best.leader().widths; ++round) {
        for (double& width : narrower.widths)
            width /= 4;
        best.try_space(narrower);
    }
}

/// Spreads the fit over many examples, which averages out noise that rivals the classes' distance.
void try_averaging(contest& best)
{
    auto broader = best.leader();
    broader.sparsity = std::min<size_t>(3 * broader.sparsity, 30);
    broader.ridge = 3;
    best.try_space(broader);
}

} // namespace

classifier_settings choose_settings(const model& taught)
{
    const auto& options = taught.options;
    const auto spaces = candidate_spaces(taught);
    const size_t views = taught.view_sizes.size();
    const bool open_weights = options.weights.empty() && views > 1;
    if (spaces.size() == 1 && options.sparsity && !open_weights && !options.widths.empty())
        return spaces.front();

    // The contest's Gram matrices stay small, however large the model is.
    contest best(thinned(taught, std::min(1000.0, std::sqrt(16e6 / views))), spaces.front());
    const bool views_may_be_shared = !options.sparsity && views > 1;
    if (views_may_be_shared && best.try_nearest_example(spaces))
        return best.leader();
    for (size_t n = 1; n < spaces.size(); ++n)
        best.try_space(spaces[n]);
    if (views_may_be_shared)
        best.favour_nearest_example();
    if (open_weights && !best.decided())
        tune_weights(best);
    if (options.widths.empty() && best.leader().kernel == kernel_type::gaussian)
        tune_widths(best);
    if (!options.sparsity && !best.decided())
        best.try_sparsities({ 1, 2, 3, 5, 10 });
    if (!options.sparsity && !options.ridge)
        try_averaging(best);
    return best.leader();
}

} // namespace gr::sparsefusion::sparse
