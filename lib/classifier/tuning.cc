#include "classifier/tuning.h"

#include "classifier/candidates.h"
#include "classifier/rehearsal.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::sparsefusion::classification {
namespace {

/// What a pursuit must lead the classes' means by, to be worth its cost.
constexpr double narrow_lead = 1;

/// How often each view alone names a probe, beyond what guessing does.
std::vector<double> view_merits(contest& best)
{
    const auto& classes = best.classes();
    std::vector<double> sizes(classes.size());
    for (const size_t c : classes)
        sizes[c] += 1;
    double chance = 0;
    for (const auto& probe : best.probes())
        chance += (sizes[classes[probe.example]] - 1) / (classes.size() - 1);

    const auto space = best.explainer_for(best.leader());
    std::vector<double> merits;
    for (size_t q = 0; q < best.leader().weights.size(); ++q) {
        double right = 0;
        for (const auto& probe : best.probes())
            right += space->nearest_class(probe, q) == classes[probe.example];
        // No view drops to 0: it may be the only one left when sensors die.
        merits.push_back(std::max((right - chance) / best.probes().size(), 0.01));
    }
    return merits;
}

void tune_weights(contest& best)
{
    const auto& taught = best.rehearsed();
    if (!taught.options.weights.empty() || taught.view_sizes.size() == 1 || best.decided())
        return;
    auto challenger = best.leader();
    auto merits = view_merits(best);
    // The means lose little by a useless view, too little to show clearly on the probes.
    const auto [worst, finest] = std::minmax_element(merits.begin(), merits.end());
    const bool tie_is_enough = challenger.kernel == kernel_type::mean && *worst < *finest / 4;
    challenger.weights = summing_to_one(merits);
    best.challenge(challenger, by_a_lead_of(tie_is_enough ? -1 : clear_lead));
    for (double& merit : merits)
        merit *= merit * merit;
    challenger.weights = summing_to_one(merits);
    best.challenge(challenger);
}

/// Narrows the Gaussians while that helps, as it does where classes wind around each other.
void tune_widths(contest& best)
{
    auto narrower = best.leader();
    for (int round = 0; round < 3; ++round) {
        for (double& width : narrower.widths)
            width /= 4;
        if (!best.challenge(narrower))
            return;
    }
}

/// Settles for the nearest example or mean, if that names every probe. With no mistakes to count,
/// the wider margin decides between the two ways to standardize, which come first in `spaces`.
bool settle_if_faultless(contest& best, const std::vector<classifier_settings>& spaces)
{
    constexpr size_t enough_for_a_margin = 12;
    const bool both = spaces.size() > 1 && spaces[1].kernel == spaces[0].kernel &&
                      best.probes().size() >= enough_for_a_margin;
    std::optional<classifier_settings> found;
    double widest = 1;
    for (size_t n = 0; n < (both ? 2 : 1); ++n) {
        const double margin =
            least_margin(best.rehearsed(), *best.explainer_for(spaces[n]), spaces[n]);
        if (margin > widest) {
            widest = margin;
            found = with_sparsity(spaces[n], 1);
        }
    }
    if (found)
        best.appoint(*found);
    return found.has_value();
}

/// Whether a probe's nearest example is hardly nearer than the average one of its class. Examples
/// then differ from their class by noise, and a pursuit has little to follow.
bool noise_prevails(contest& means, const classifier_settings& gaussian)
{
    constexpr size_t enough = 50;
    auto probes = known_probes(means.rehearsed());
    if (probes.size() < enough)
        return false;
    probes.resize(enough);
    const auto total_distance = [&](const classifier_settings& settings) {
        const auto each = nearest_distances(*means.explainer_for(settings), probes, settings);
        return std::accumulate(each.begin(), each.end(), 0.0);
    };
    // Under pure noise it is two thirds or more, and the nearest of only a few is further still.
    const double share = 0.6 + 1.0 / typical_group_count(means.rehearsed());
    return total_distance(gaussian) > share * total_distance(means.leader());
}

/// Whether the classes' means, which lead the contest so far, hold out against the pursuits. They
/// are much cheaper, so where noise prevails a tie is enough. Elsewhere they must win by far.
bool means_hold(contest& best, const std::vector<classifier_settings>& spaces)
{
    const auto narrowly = by_a_lead_of(narrow_lead), unless_far_behind = by_a_lead_of(-2.5);
    const auto& usual = spaces.front();
    const bool favoured = usual.kernel == kernel_type::gaussian && noise_prevails(best, usual);
    if (best.challenge(usual, favoured ? narrowly : unless_far_behind))
        return false;
    // That pursuit may have failed only because the classes share a view.
    if (!favoured && best.challenge(with_sparsity(usual, 1), by_a_lead_of(-clear_lead))) {
        best.appoint(usual);
        return false;
    }

    std::vector<classifier_settings> means;
    for (const auto& space : spaces)
        if (space.kernel == kernel_type::gaussian)
            means.push_back(by_means(space));
    if (favoured && best.decided())
        settle_if_faultless(best, means);
    else if (means.size() > 1)
        best.challenge(means[1]);
    tune_weights(best);
    const auto pursuit = by_pursuit(best.leader(), usual.sparsity);
    return !best.challenge(with_sparsity(pursuit, 1), narrowly) &&
           !best.challenge(broadened(pursuit), narrowly);
}

/// The nearest example need not win clearly if it errs at most once.
void favour_nearest(contest& best)
{
    const double mistakes = best.mistakes();
    if (best.probes().size() >= 20)
        best.challenge(with_sparsity(best.leader(), 1), [&](double wins, double losses) {
            return wins >= losses && mistakes - wins + losses <= 1;
        });
}

bool open_sparsity(const classifier_options& options)
{
    return !options.sparsity && options.kernel != kernel_type::mean;
}

void tune_pursuit(contest& best, const std::vector<classifier_settings>& spaces)
{
    const auto& options = best.rehearsed().options;
    // In a view that the classes share, further examples take coefficients from the right one.
    const bool views_may_be_shared = open_sparsity(options) && best.leader().weights.size() > 1;
    if (views_may_be_shared && settle_if_faultless(best, spaces))
        return;
    for (size_t n = 1; n < spaces.size(); ++n)
        best.challenge(spaces[n]);
    if (views_may_be_shared)
        favour_nearest(best);
    tune_weights(best);
    if (options.widths.empty() && best.leader().kernel == kernel_type::gaussian)
        tune_widths(best);
    if (!open_sparsity(options))
        return;
    for (const size_t sparsity : { 1, 2, 3, 5, 10 })
        best.challenge(with_sparsity(best.leader(), sparsity));
    if (!options.ridge)
        best.challenge(broadened(best.leader()));
}

contest search(const model& rehearsed, const std::vector<classifier_settings>& spaces,
               bool try_means)
{
    contest best(rehearsed, try_means ? by_means(spaces.front()) : spaces.front());
    if (!try_means || !means_hold(best, spaces))
        tune_pursuit(best, spaces);
    return best;
}

} // namespace

contest choose_settings(const model& taught)
{
    const auto& options = taught.options;
    const auto spaces = candidate_spaces(taught);
    const size_t views = taught.view_sizes.size();
    const bool open_weights = options.weights.empty() && views > 1;
    if (spaces.size() == 1 && !open_sparsity(options) && !open_weights && !options.widths.empty())
        return { taught, spaces.front() };

    const bool try_means =
        !options.kernel && !options.sparsity && !options.ridge && probes_cover_classes(taught);
    // The search's Gram matrices stay small, however large the model is.
    const size_t most = std::min(1000.0, std::sqrt(16e6 / views));
    if (taught.examples.size() <= most)
        return search(taught, spaces, try_means);
    const model fewer = thinned(taught, most);
    const classifier_settings chosen = search(fewer, spaces, try_means).leader();
    contest whole(taught, chosen);
    // Thinning evens out the classes, and a pursuit gains more from further examples than means do.
    if (try_means && chosen.kernel == kernel_type::mean &&
        whole.challenge(by_pursuit(chosen, spaces.front().sparsity), by_a_lead_of(narrow_lead))) {
        const classifier_settings tuned = search(fewer, spaces, false).leader();
        whole.appoint(tuned);
    }
    return whole;
}

} // namespace gr::sparsefusion::classification
