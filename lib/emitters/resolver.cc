#include "emitters/resolver.h"

#include "detection/bursts.h"
#include "emitters/envelopes.h"
#include "emitters/frame_covariances.h"
#include "emitters/polish.h"
#include "linalg/decompositions.h"

#include <numeric>

namespace gr::sparsefusion::events {
namespace {

/// Independent values: 30 µs of the whole band at 2.4 MS/s. Shorter segments would see only strong
/// signals, and longer ones too many arrivals at once.
constexpr double segment_observations = 72;

/// Narrow senders hold their channel for longer, so a segment is also this share of their pause.
constexpr double pause_per_segment = 1.0 / 16;

/// The most values of a walk that joint diagonalization is given. Its crosstalk is then under −40
/// dB.
constexpr int64_t longest_stretch = 16384;

/// As a share of the support of the emitters that are kept.
constexpr double passing_share = 0.35;

/// In blocks. An emitter that has been followed for so long outlasts a slot.
constexpr int64_t lasting_blocks = 3;

/// The least share of its band that a signal is taken to fill: a carrier's line hides the rest.
constexpr double least_spread = 0.1;

std::vector<size_t> most_certain_first(const std::vector<response>& emitters,
                                       std::vector<size_t> order)
{
    std::vector<std::pair<double, size_t>> ranked;
    ranked.reserve(order.size());
    for (const size_t k : order)
        ranked.emplace_back(emitters[k].variance(), k);
    std::sort(ranked.begin(), ranked.end());
    std::transform(ranked.begin(), ranked.end(), order.begin(),
                   [](const auto& pair) { return pair.second; });
    return order;
}

std::vector<size_t> indices_below(size_t count)
{
    std::vector<size_t> result(count);
    std::iota(result.begin(), result.end(), 0);
    return result;
}

/// The emitters that were heard lately on a walk through the segments.
class recent_emitters
{
public:
    /// `memory` is in segments. The first `known` emitters count as heard at segment `start`.
    recent_emitters(size_t known, int64_t start, int64_t memory)
        : d_memory(memory), d_order(indices_below(known)), d_heard_at(known, start)
    {
    }

    void note(const std::vector<size_t>& heard, int64_t segment)
    {
        for (const size_t k : heard) {
            d_heard_at.resize(std::max(d_heard_at.size(), k + 1));
            d_heard_at[k] = segment;
            d_order.erase(std::remove(d_order.begin(), d_order.end(), k), d_order.end());
            d_order.insert(d_order.begin(), k);
        }
    }

    /// The latest first.
    const std::vector<size_t>& at(int64_t segment)
    {
        const auto is_forgotten = [&](size_t k) { return segment - d_heard_at[k] > d_memory; };
        d_order.erase(std::remove_if(d_order.begin(), d_order.end(), is_forgotten), d_order.end());
        return d_order;
    }

private:
    int64_t d_memory;
    std::vector<size_t> d_order;
    std::vector<int64_t> d_heard_at;
};

/// The values from `first` for as long as the same emitters seem to be on, and no others.
span steady_stretch(const scene& heard, const span& first, const occupied_subspace& subspace,
                    const spatial_matrix& weights)
{
    const double observations = first.length() / heard.filter->oversampling();
    const double most = occupied_subspace::noise_edge(heard.rows.rows(), observations);
    const auto power_in = [&](const spatial_matrix& covariance) {
        double power = 0;
        for (Eigen::Index i = 0; i < weights.cols(); ++i)
            power += quadratic_form(covariance, weights.col(i));
        return power;
    };
    const double least = power_in(heard.covariance(first)) / level_tolerance;
    span stretch = first;
    while (stretch.end + first.length() <=
           std::min(heard.rows.cols(), first.begin + longest_stretch)) {
        const spatial_matrix next = heard.covariance({ stretch.end, stretch.end + first.length() });
        // A full subspace shows no arrival, so there a departure ends the stretch.
        if (subspace.is_full() ? !occupied_subspace(next, observations, 1).is_full()
                               : subspace.power_outside(next) > most || power_in(next) < least)
            break;
        stretch.end += first.length();
    }
    return stretch;
}

/// The values from where some beams are first on to where they are last. A silence that they
/// shared would make their signals dependent.
span active_stretch(const scene& heard, const spatial_matrix& weights)
{
    const span all{ 0, heard.rows.cols() };
    const row_array power = heard.outputs(weights, all).array().abs2().colwise().mean();
    span active{ all.end, 0 };
    for (const burst& each :
         find_bursts(power, row_array::Ones(all.end), heard.filter->oversampling(), all.end))
        active = active.joined(each.place);
    return active.length() > 0 ? active : all;
}

/// For how many segments each emitter was heard, shared with those that were on with it.
std::vector<double> support_of(const scene& heard)
{
    std::vector<double> support(heard.emitters.size());
    for (const scene::segment& part : heard.segments)
        for (const size_t k : part.members)
            support[k] += 1.0 / static_cast<double>(part.members.size());
    return support;
}

void sort_by_support(std::vector<size_t>& emitters, const std::vector<double>& support)
{
    std::stable_sort(emitters.begin(), emitters.end(),
                     [&](size_t a, size_t b) { return support[a] > support[b]; });
}

/// The emitters of a walk, the most heard first, if there are no more than `most`. Among long
/// segments, those that together have little support are a column's passing errors, and do not
/// count.
std::optional<std::vector<size_t>> few_members(const scene& heard, size_t most)
{
    const std::vector<double> support = support_of(heard);
    std::vector<size_t> members = indices_below(support.size());
    sort_by_support(members, support);
    double kept = 0, rest = 0;
    for (size_t i = 0; i < members.size(); ++i)
        (i < most ? kept : rest) += support[members[i]];
    if (rest > (heard.is_of_packets ? 0 : passing_share * kept))
        return std::nullopt;
    members.resize(std::min<size_t>(
        most, (Eigen::Map<const Eigen::ArrayXd>(support.data(), support.size()) > 0).count()));
    return members;
}

} // namespace

template <class Stretch>
void resolver::complete(const occupied_subspace& subspace, scene& result, scene::segment& here,
                        const Stretch& stretch, bool is_slot)
{
    const size_t newcomers = subspace.rank() - here.members.size();
    spatial_matrix weights;
    double parted_on = 0;
    bool are_steady = false;
    if (newcomers > 0)
        weights = subspace.remainder(result.emitters, here.members);
    if (newcomers > 1) {
        const span values = stretch(weights);
        parted_on = values.length() / result.filter->oversampling();
        scene_knowledge known;
        known.sources = weights.cols();
        known.noise_power = 1;
        const matrix<sample> mixed = result.outputs(weights, values);
        if (spatial_matrix mixing =
                (is_slot ? d_by_independence : d_estimator)(mixed, known).mixing;
            mixing.cols() == weights.cols()) {
            are_steady = is_slot && fit_to_envelopes(mixed, mixing);
            parted_on = are_steady ? INFINITY : parted_on;
            if (const spatial_matrix unmixing = inverse(mixing); unmixing.allFinite())
                weights = weights.lazyProduct(unmixing.adjoint()).eval();
        }
    }
    for (response& newcomer : subspace.heard_by(weights, are_steady)) {
        here.members.push_back(result.emitters.size());
        result.emitters.push_back(std::move(newcomer));
    }
    here.powers = subspace.refine(result.emitters, here.members, newcomers, parted_on);
    here.is_crowded = subspace.is_full();
    if (result.is_of_packets && here.members.size() > 1)
        recall(result, here, newcomers);
}

void resolver::recall(scene& result, const scene::segment& here, size_t newcomers) const
{
    for (auto k = here.members.end() - static_cast<ptrdiff_t>(newcomers); k != here.members.end();
         ++k)
        if (const auto known = d_roster.recall(result.emitters[*k])) {
            const auto is_its_twin = [&](size_t j) {
                return j != *k && known->is_like(result.emitters[j]);
            };
            if (std::none_of(here.members.begin(), here.members.end(), is_its_twin))
                result.emitters[*k] = *known;
        }
}

void resolver::walk(const block& now, const span& bins, double spread, scene& result)
{
    result.load_rows(now, bins);
    const int64_t length = result.rows.cols(),
                  pause = now.pause(bins.length()) / result.filter->decimation;
    const double oversampling = result.filter->oversampling();
    const double each = std::max(segment_observations * oversampling, pause_per_segment * pause);
    const int64_t count = std::max<int64_t>(length / each, 1);
    result.is_of_packets = each * result.filter->decimation < now.past.hop();
    segment_subspaces subspaces(count);
    result.segments.resize(count);
    now.threads.for_each(count, [&](int64_t index) {
        const span values{ index * length / count, (index + 1) * length / count };
        const double observations = values.length() / oversampling;
        result.segments[index].values = values;
        if (spatial_matrix covariance = result.covariance(values);
            !occupied_subspace::is_noise(covariance, observations))
            subspaces[index].emplace(std::move(covariance), observations, spread);
    });
    const int64_t start = (now.fresh.begin - now.heard.begin) * count / now.heard.length();
    const int64_t memory = 1 + std::lround(pause / each);
    resolve_spells(now.threads, result, std::move(subspaces), start, memory,
                   [&](scene& spell, const segment_subspaces& its) {
                       another().follow(spell, its, start, memory);
                   });
}

void resolver::follow(scene& result, const segment_subspaces& subspaces, int64_t start,
                      int64_t memory)
{
    const auto count = static_cast<int64_t>(subspaces.size());
    const std::vector<response> known = result.emitters;
    const auto explain = [&](int64_t index, const std::vector<size_t>& candidates) {
        const occupied_subspace& subspace = *subspaces[index];
        scene::segment& here = result.segments[index];
        std::vector<size_t> members = subspace.members(result.emitters, candidates);
        if (!members.empty() && std::is_permutation(members.begin(), members.end(),
                                                    here.members.begin(), here.members.end()))
            return; // they have learnt from this segment already
        here.members = std::move(members);
        complete(subspace, result, here, [&](const spatial_matrix& weights) {
            return steady_stretch(result, here.values, subspace, weights);
        });
    };

    recent_emitters before(known.size(), start, memory);
    for (int64_t index = 0; index < count; ++index) {
        if (!subspaces[index])
            continue;
        // Any column lies in a full subspace, so there the latest are believed.
        const bool is_full = subspaces[index]->is_full();
        explain(index,
                is_full ? before.at(index) : most_certain_first(result.emitters, before.at(index)));
        before.note(result.segments[index].members, index);
    }

    // An emitter that came in a crowd may have been left alone at its end, so the walk is made
    // backwards too. There those are believed that go on, and have been heard the most.
    std::vector<double> support = support_of(result);
    for (int64_t index = count - 2; index >= 0; --index) {
        const scene::segment& here = result.segments[index];
        const scene::segment& later = result.segments[index + 1];
        std::vector<size_t> candidates = here.members;
        std::copy_if(later.members.begin(), later.members.end(), std::back_inserter(candidates),
                     [&](size_t k) { return !here.has(k); });
        if (here.members.empty() || candidates.size() == here.members.size())
            continue;
        support.resize(result.emitters.size());
        sort_by_support(candidates, support);
        std::stable_partition(candidates.begin(), candidates.end(),
                              [&](size_t k) { return later.has(k); });
        explain(index, candidates);
    }
    if (result.is_of_packets)
        polish_columns(result, subspaces, known);
}

std::optional<scene> resolver::part(const block& then, const span& bins, const span& when)
{
    scene result;
    result.load_rows(then, bins);
    const auto subspace_of = [&](const span& values) {
        return occupied_subspace(result.covariance(values),
                                 values.length() / result.filter->oversampling(), 1);
    };
    const span values =
        result.filter->values_for(when).shifted(-result.filter->values_for(then.heard).begin);
    const int64_t third = values.length() / 3;
    const occupied_subspace subspace = subspace_of(values);
    if (subspace.rank() < 2 ||
        subspace_of({ values.begin, values.begin + third }).rank() < subspace.rank() ||
        subspace_of({ values.end - third, values.end }).rank() < subspace.rank())
        return std::nullopt;
    scene::segment whole{ { 0, result.rows.cols() }, {}, {} };
    complete(
        subspace, result, whole, [&](const spatial_matrix&) { return values; }, true);
    result.segments = { std::move(whole) };
    return result;
}

std::optional<scene> resolver::part_all(const block& then, const span& bins, double observations)
{
    scene result;
    result.load_rows(then, bins);
    const span values{ 0, result.rows.cols() };
    occupied_subspace subspace(result.covariance(values),
                               values.length() / result.filter->oversampling(), 1);
    subspace.credit_with(observations);
    if (subspace.rank() < 2)
        return std::nullopt;
    scene::segment whole{ values, {}, {} };
    complete(subspace, result, whole, [&](const spatial_matrix&) { return values; });
    result.segments = { std::move(whole) };
    return result;
}

scene resolver::resolve(const block& now, const span& bins, const row_array& excess,
                        known_emitters known)
{
    scene result;
    result.emitters = std::move(known.active);
    const size_t active = result.emitters.size();
    result.emitters.insert(result.emitters.end(), known.silent.begin(), known.silent.end());
    const row_array shape = excess.max(0) / std::max(excess.maxCoeff(), 1e-3F);
    const double spread = std::max<double>(
        least_spread, shape.mean() * shape.mean() / std::max(shape.square().mean(), 1e-9F));
    const frame_covariances frames(now, bins);
    const occupied_subspace subspace = frames.subspace(spread);
    scene::segment whole;
    // With under two dimensions to spare, a silent emitter's column would too often fit by chance.
    const size_t tried =
        subspace.rank() + 2 > now.past.channels() ? active : result.emitters.size();
    whole.members = subspace.members(result.emitters,
                                     most_certain_first(result.emitters, indices_below(tried)));

    const std::vector<size_t> settled = subspace.well_parted(result.emitters, whole.members);
    // Pairs that take turns would look dependent to joint diagonalization on the whole block. An
    // emitter that has lasted takes no turns, so it does not count.
    const auto has_lasted = [&](size_t k) { return result.emitters[k].blocks >= lasting_blocks; };
    const Eigen::Index lasting = std::count_if(settled.begin(), settled.end(), has_lasted);
    const bool may_take_turns =
        subspace.rank() > std::max<Eigen::Index>(settled.size() + 1, lasting + 2) &&
        !frames.keep_rank(subspace.rank());
    if (subspace.is_full() || may_take_turns || !frames.all_lie_in(subspace)) {
        walk(now, bins, spread, result);
        std::optional<std::vector<size_t>> heard = few_members(result, subspace.rank());
        if (may_take_turns || !heard)
            return result;
        result.is_of_packets = false;
        // Those too weak for a segment show in the block.
        heard->insert(heard->end(), whole.members.begin(), whole.members.end());
        whole.members = subspace.members(result.emitters, *heard);
        whole.members = subspace.well_parted(result.emitters, whole.members);
    } else {
        whole.members = settled;
    }
    complete(subspace, result, whole, [&](const spatial_matrix& weights) {
        result.load_rows(now, bins);
        return active_stretch(result, weights);
    });
    result.segments = { std::move(whole) };
    return result;
}

} // namespace gr::sparsefusion::events
