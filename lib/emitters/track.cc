#include "emitters/track.h"

#include "detection/bursts.h"

namespace gr::sparsefusion::events {

namespace {

/// A ratio of bandwidths. Fading leaves more of a signal's band than this, and a tone of FSK has
/// less.
constexpr int64_t much_narrower = 6;

/// A ratio of variances: a column with half the error is known much better.
constexpr double much_better = 4;

/// A power ratio to a track's level (15 dB). Weaker fragments are its skirts, and add no time on
/// the air.
constexpr double faintest_on = 30;

} // namespace

const fragment& loudest_of(const std::vector<fragment>& fragments)
{
    return *std::max_element(fragments.begin(), fragments.end(),
                             [](const auto& a, const auto& b) { return a.energy() < b.energy(); });
}

bool track::could_hold(const span& core, int bins) const
{
    const int64_t common = core.beside(place.core, bins).within(place.occupied).length();
    return 2 * common > core.length() && much_narrower * common > place.core.length();
}

double track::energy_in(const span& samples) const
{
    double total = 0;
    for (const fragment& each : fragments)
        total += each.power * each.counted.within(samples).length();
    return total;
}

span track::excerpt(const span& allowed, int64_t length) const
{
    const int64_t begin =
        std::max(allowed.begin, std::min(loudest().when.begin, allowed.end - length));
    return allowed.within({ begin, begin + length });
}

void track::add(fragment next, int bins)
{
    const bool is_first = fragments.empty();
    if (next.is_unbroken && !is_region())
        next_baseline.add(next.shape, 1, bins);
    // Of simultaneous fragments, the strongest speaks for all.
    if (is_first || next.when.end > when.end + next.when.length() / 2 || next.level > level) {
        level = next.level;
        if (is_first || !next.heard.is_rough() || next.heard.variance() < heard.variance())
            heard = next.heard;
    }
    // A column that is known much better also serves for what ran into it without a break.
    int64_t begin = next.when.begin;
    for (auto old = fragments.rbegin(); old != fragments.rend() && old->when.end >= begin &&
                                        much_better * next.heard.variance() < old->heard.variance();
         ++old) {
        old->heard = next.heard;
        begin = old->when.begin;
    }
    when = is_first ? next.when : when.joined(next.when);
    energy += next.energy();
    energies.add(next.shape, static_cast<float>(next.counted.length()), bins);
    place = is_first ? next.place : occupancy(energies);
    reach = continues ? place.core.joined(reach.beside(place.core, bins)) : place.core;
    fragments.push_back(std::move(next));
}

void track::sum_again(int bins)
{
    energies = {};
    energy = 0;
    when = fragments.empty() ? span{} : fragments.front().when;
    for (const fragment& each : fragments) {
        when = when.joined(each.when);
        energy += each.energy();
        energies.add(each.shape, static_cast<float>(each.counted.length()), bins);
    }
    place = occupancy(energies);
}

void track::absorb(track& part, int bins)
{
    if (part.is_region())
        channel = std::max(channel, part.channel);
    if (handed_over.empty())
        handed_over = std::move(part.handed_over);
    // A region's levels fade, and are those of beams that may be badly conditioned.
    const bool is_faint = !is_region() && part.level < level / level_tolerance;
    if (!source && !is_faint)
        source = part.source;
    for (fragment& each : part.fragments) {
        if (is_faint || continues) {
            const span allowed{ when.begin, is_faint ? when.end : each.when.end };
            each.when = each.when.within(allowed);
            each.counted = each.counted.within(allowed);
        }
        if (each.when.length() > 0)
            fragments.push_back(std::move(each));
    }
    part.fragments.clear();
    if (baseline.bins.length() > 0 && part.baseline.bins.length() > 0)
        baseline.add(part.baseline, 1, bins);
    sum_again(bins);
    reach = place.core.joined(reach.beside(place.core, bins));
}

void track::correct(const span& samples, const response& column, double share, int bins)
{
    for (fragment& each : fragments)
        if (each.when.gap_to(samples) < 0) {
            each.heard = column;
            each.shape.values *= static_cast<float>(share);
            each.power *= share;
            each.level *= share;
        }
    sum_again(bins);
    if (fragments.back().when.gap_to(samples) < 0) {
        heard = column;
        level *= share;
        baseline.values *= static_cast<float>(share);
    }
}

void track::remove(const span& unwanted, int bins)
{
    std::vector<fragment> kept;
    for (const fragment& each : fragments)
        for (const span side :
             { span{ when.begin, unwanted.begin }, span{ unwanted.end, when.end } })
            if (each.counted.within(side).length() > 0) {
                fragment& part = kept.emplace_back(each);
                part.when = each.when.within(side);
                part.counted = each.counted.within(side);
            }
    fragments = std::move(kept);
    sum_again(bins);
}

track track::cut(int64_t end, int bins)
{
    track before = *this;
    before.remove({ end, when.end }, bins);
    remove({ when.begin, end }, bins);
    reach = place.core.joined(before.place.core.beside(place.core, bins));
    earlier = before.energies;
    handed_over.clear();
    tested_length = 0;
    continues = before.continues = true;
    return before;
}

void track::forget_spectra()
{
    energies = earlier = baseline = next_baseline = {};
    handed_over.clear();
    for (fragment& each : fragments)
        each.shape = {};
}

double track::power(int64_t keying_gap) const
{
    std::vector<span> spans;
    spans.reserve(fragments.size());
    for (const fragment& each : fragments)
        if (each.counted.length() > 0 && faintest_on * each.level > level)
            spans.push_back(each.counted);
    std::sort(spans.begin(), spans.end(),
              [](const span& a, const span& b) { return a.begin < b.begin; });
    int64_t on = 0, end = spans.empty() ? 0 : spans.front().begin;
    for (const span& next : spans) {
        on += span{ next.begin - end > keying_gap ? next.begin : end, next.end }.length();
        end = std::max(end, next.end);
    }
    return energy / static_cast<double>(on > 0 ? on : when.length());
}

} // namespace gr::sparsefusion::events
