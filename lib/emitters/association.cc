#include "emitters/association.h"

#include "detection/bursts.h"
#include "detection/lobes.h"
#include "emitters/dependence.h"

namespace gr::sparsefusion::events {
namespace {

/// A power ratio (15 dB). What is this much weaker and keyed with a signal is taken for its spur.
constexpr double spur_ratio = 30;

/// A power ratio (6 dB): the most by which a transmitter's skirt lies above that of abrupt keying.
constexpr double skirt_allowance = 4;

/// A power ratio (5 dB) to the stronger's own spectrum, from which a lobe stands out of it. That is
/// about what the valleys between lobes ask for.
constexpr double standing_out = 3;

/// An edge is uncertain by so many frames and independent values, and by this share of the length,
/// which a weak signal's first and last pulses may have.
constexpr double edge_frames_error = 2, edge_values_error = 8, edge_share_error = 0.02;

/// Independent values by which a lobe's filter spreads an edge.
constexpr double filter_blur = 2;

/// As a share of a signal's time: the most by which its own clicks start late or end early.
constexpr double clicks_lateness = 0.05;

/// A ratio of bandwidths. A piece of a fading signal is never this much wider than the rest.
constexpr int64_t much_wider = 3;

/// Independent values. What was parted on more is a signal of its own, however brief.
constexpr double enough_for_parting = 300;

/// The core of `moved`, numbered to lie beside that of `other`.
span band_beside(const block& now, const track& moved, const track& other)
{
    return moved.place.core.beside(other.place.core, now.bins());
}

bool bands_meet(const block& now, const track& a, const track& b)
{
    return band_beside(now, a, b).gap_to(b.place.core) < 0;
}

/// Abrupt keying at a rate B spreads P B / (2 π² Δf²) per hertz to a distance Δf.
bool is_under_skirt(const block& now, const track& strong, const track& weak)
{
    const double rate =
        std::max(strong.place.width, static_cast<double>(now.bins()) / weak.when.length());
    const double distance = band_beside(now, weak, strong).middle() - strong.place.centre;
    const double skirt = strong.level * rate / (2 * std::pow(M_PI * distance, 2));
    return weak.level / weak.place.width < skirt_allowance * skirt &&
           clearly_stronger * weak.level < strong.level;
}

/// The weaker lies mostly in the stronger's band, or the stronger's own spectrum has as much there.
bool is_within_spectrum(const block& now, const track& strong, const track& weak)
{
    const span core = weak.place.core, reach = strong.reach.beside(core, now.bins());
    const double own =
        strong.energies.in(core, now.bins()).sum() + strong.earlier.in(core, now.bins()).sum();
    const int64_t common = core.within(reach).length() - 1; // a core has a spare bin on either side
    return 2 * common > std::min(core.length(), reach.length()) || weak.energy < standing_out * own;
}

/// Whether their spectra sum to one with no valley. What lay on top may have cut it in two.
bool form_one_lobe(const block& now, const track& strong, const track& weak)
{
    const span both = band_beside(now, weak, strong).joined(strong.place.core);
    std::vector<span> lobes;
    cut_at_valleys({ 0, both.length() },
                   strong.energies.in(both, now.bins()) + weak.energies.in(both, now.bins()), 0,
                   lobes);
    return lobes.size() == 1;
}

/// Both start and stop together, as far as the weaker's edges can show.
bool are_keyed_together(const block& now, const track& strong, const track& weak)
{
    const double slack = now.bins() * (edge_frames_error + edge_values_error / weak.place.width) +
                         edge_share_error * weak.when.length();
    const bool has_edges =
        (strong.when.begin > slack && !strong.continues) || strong.when.end < now.fresh.end;
    return has_edges && std::abs(strong.when.begin - weak.when.begin) < slack &&
           std::abs(strong.when.end - weak.when.end) < slack;
}

/// Whether one began on top of the other, while that was steady and had its usual power.
bool lies_on(const track& upper, const track& lower)
{
    if (std::find(upper.lies_on.begin(), upper.lies_on.end(), lower.id) == upper.lies_on.end())
        return false;
    const span when = upper.when.within(lower.when);
    return 2 * lower.energy_in(when) * lower.when.length() > lower.energy * when.length();
}

/// Where a collision began at a block's very end, that block parted it on too few samples. What it
/// made of them is rough, and gives way as soon as the next block has heard more.
bool is_false_start(const block& now, const track& strong, const track& weak)
{
    return !weak.fragments.front().is_polished && weak.heard.is_rough() &&
           now.observations(weak.place.width, weak.when) < enough_for_parting &&
           2 * weak.when.length() < std::min(strong.when.length(), now.heard.length()) &&
           std::abs(strong.when.begin - weak.when.begin) < weak.when.length();
}

/// A region has no one column, so it may own whatever lies in its band or under its skirt. Only a
/// signal that is much wider, or much narrower and still, is known to be no piece of it.
bool may_own(const block& now, const track& region, const track& other)
{
    if (!region.is_region())
        return false;
    const bool has_known_width = !other.is_region() && other.when.length() >= now.past.hop();
    if (has_known_width && other.place.core.length() >= much_wider * region.place.core.length())
        return false;
    return other.channel != channel_kind::still ||
           region.could_hold(other.place.core, now.bins()) ||
           (!bands_meet(now, other, region) && is_under_skirt(now, region, other));
}

bool may_be_pieces(const block& now, const track& a, const track& b)
{
    return may_own(now, a, b) || may_own(now, b, a);
}

/// A column may move, so the stronger's at the weaker's own time counts too. A region's is rough.
bool share_column(const block& now, const track& strong, const track& weak)
{
    if (strong.heard.is_like(weak.heard))
        return true;
    const bool is_rough = strong.is_region() || weak.heard.is_rough();
    const fragment& own = weak.loudest();
    // Only a column that has lasted shows by that alone that it is a sender's.
    const double doubt = weak.when.length() < 2 * now.heard.length() ? weak.heard.variance() : 0;
    const auto matches = [&](const fragment& each) {
        return each.when.gap_to(own.when) < 0 && are_alike_levels(each.level, strong.level) &&
               ((is_rough && each.heard.is_near(own.heard, doubt)) ||
                each.heard.is_like(own.heard));
    };
    return strong.fragments.size() > 1 &&
           std::any_of(strong.fragments.begin(), strong.fragments.end(), matches);
}

/// Whether most of the weaker's energy comes in the stronger's time.
bool lies_in_time_of(const block& now, const track& strong, const track& weak)
{
    const span when = strong.when.widened(now.samples_for(weak.place.width, filter_blur));
    return 2 * weak.energy_in(when) >= weak.energy;
}

relation part_if(bool is_part, relation otherwise) { return is_part ? relation::part : otherwise; }

} // namespace

bool may_be_related(const block& now, const track& strong, const track& weak, bool can_grow)
{
    if (strong.is_pedestal())
        return false;
    if (weak.is_pedestal()) // a transmitter's own wideband noise, or its splatter
        return clearly_stronger * weak.level < strong.level && lies_in_time_of(now, strong, weak) &&
               strong.heard.is_like(weak.heard);
    const int64_t gap = strong.when.gap_to(weak.when);
    const bool meets_band = bands_meet(now, weak, strong);
    if (may_be_pieces(now, strong, weak))
        return can_grow ? gap < (meets_band ? now.longest_dropout() : 0)
                        : lies_in_time_of(now, strong, weak);
    // With an array, a brief signal from the same direction is no other sender, whatever its level.
    const bool is_brief = now.past.channels() > 1 && 2 * weak.when.length() < strong.when.length();
    const bool takes_over =
        gap < 0 && meets_band && (is_brief || are_alike_levels(strong.level, weak.level));
    return (takes_over || lies_in_time_of(now, strong, weak)) &&
           weak.level < level_tolerance * strong.level &&
           (share_column(now, strong, weak) || is_false_start(now, strong, weak));
}

relation relation_of(const block& now, const track& strong, const track& weak, bool is_neighbour)
{
    if (weak.is_pedestal())
        return relation::byproduct;
    const span core = band_beside(now, weak, strong);
    const bool are_pieces = may_be_pieces(now, strong, weak);
    if (are_pieces && core.gap_to(strong.place.occupied) < 0)
        return relation::part;
    if (lies_on(weak, strong) || lies_on(strong, weak))
        return part_if(sum_to_steady_envelope(now, strong, weak), relation::none);
    if (is_within_spectrum(now, strong, weak))
        return relation::part;

    const bool is_skirt = is_under_skirt(now, strong, weak);
    const bool is_keyed_with = are_keyed_together(now, strong, weak);
    const bool is_spur = is_keyed_with && spur_ratio * weak.level < strong.level;
    const relation by_levels = is_spur ? relation::byproduct : relation::none;
    // With an array, their common column is evidence enough.
    const bool has_its_column =
        now.past.channels() > 1 && (!are_pieces || share_column(now, strong, weak));
    const bool is_close =
        core.gap_to(strong.place.core) < std::max(core.length(), strong.place.core.length());
    if (is_skirt && (is_spur || has_its_column))
        return relation::part;
    if (has_its_column && is_close && (is_keyed_with || form_one_lobe(now, strong, weak)))
        return relation::part;
    if (!is_neighbour)
        return by_levels;
    if (sum_to_steady_envelope(now, strong, weak))
        return relation::part;

    const bool lasts_as_long =
        weak.when.widened(std::lround(clicks_lateness * strong.when.length())).holds(strong.when);
    switch (compare_powers(now, strong, weak, is_skirt)) {
    case keying::alternating:
        return part_if(is_skirt || are_alike_levels(weak.level, strong.level), relation::byproduct);
    case keying::together:
        return part_if(is_skirt || is_close, relation::byproduct);
    case keying::alike:
        return part_if(is_skirt || is_close, relation::none);
    case keying::touched: // a neighbour catches clicks too, but is not on for just as long
        return part_if(is_skirt && lasts_as_long, by_levels);
    case keying::unproven:
        return part_if(!is_spur && (is_skirt || is_keyed_with), by_levels);
    default:
        return part_if(is_skirt && is_keyed_with, by_levels);
    }
}

} // namespace gr::sparsefusion::events
