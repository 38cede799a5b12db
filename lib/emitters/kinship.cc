#include "emitters/kinship.h"

#include "detection/bursts.h"

namespace gr::sparsefusion::events {
namespace {

/// In standard normal deviations. Independent signals pass once in 10⁵.
constexpr double dependence_score = 4.4;

/// The correlation that a noiseless sideband or tone reaches at the least. A neighbour that merely
/// catches another's clicks stays under it.
constexpr double least_dependence = 0.35;

/// The same for a harmonic or an image, which is keyed just as its cause is. Two senders with one
/// clock and different bits reach about half.
constexpr double copied_dependence = 0.75;

/// A short packet has too few batches for that score. These two together are as unlikely by chance.
constexpr double strong_dependence = 0.5, strong_dependence_score = 2.5;

/// Values in a batch, for quick keying and for slow; and the most that are compared.
constexpr std::array<Eigen::Index, 2> batch_lengths{ 16, 128 };
constexpr int64_t most_compared = 4096;

/// A power ratio (15 dB). What is this much weaker and keyed with a signal is taken for its spur.
constexpr double spur_ratio = 30;

/// A column with more variance than this was found in a crowd or at a block's edge, and may be off
/// by more than its error says: up to this sin² of the angle.
constexpr double rough_variance = 0.01, rough_misalignment = 0.1;

span band_beside(const track& moved, const track& other, int bins)
{
    return moved.place.core.beside(other.place.core, bins);
}

/// Abrupt keying at a rate B spreads P B / (2 π² Δf²) per hertz to a distance Δf, and no
/// transmitter that is worth the name spreads more than four times that.
bool is_under_skirt(const block& now, const track& strong, const track& weak)
{
    const double click_rate = static_cast<double>(now.bins()) / weak.when.length();
    const double distance =
        std::abs(band_beside(weak, strong, now.bins()).middle() - strong.place.centre);
    const double skirt =
        2 * strong.level * std::max(strong.place.width, click_rate) / std::pow(M_PI * distance, 2);
    return weak.level / weak.place.width < skirt && weak.level < strong.level / 4;
}

/// The stronger's own spectrum has as much energy there, to within what a valley would take.
bool is_within_spectrum(const block& now, const track& strong, const track& weak)
{
    constexpr double standing_out = 3; // a power ratio
    const span core = weak.place.core;
    const double own =
        strong.energies.in(core, now.bins()).sum() + strong.earlier.in(core, now.bins()).sum();
    const span reach = strong.reach.beside(core, now.bins());
    return 2 * core.within(reach).length() > std::min(core.length(), reach.length()) + 2 ||
           weak.energy < standing_out * own;
}

/// Both start and stop together, as far as a frame or a few of the weaker's symbols can show.
bool are_keyed_together(const block& now, const track& strong, const track& weak)
{
    const double slack = now.bins() * (2 + 8 / weak.place.width) + weak.when.length() / 50.0;
    const bool has_edges =
        (strong.when.begin > slack && !strong.continues) || strong.when.end < now.fresh.end;
    return has_edges && std::abs(strong.when.begin - weak.when.begin) < slack &&
           std::abs(strong.when.end - weak.when.end) < slack;
}

/// The stronger signal's lobe that is nearest to the weaker.
span lobe_facing(const track& strong, const span& target, const span& when, int bins)
{
    span nearest = strong.place.core.beside(target, bins);
    for (const fragment& each : strong.fragments)
        if (const span core = each.place.core.beside(target, bins);
            each.when.gap_to(when) < 0 && core.gap_to(target) >= 0 &&
            core.gap_to(target) < nearest.gap_to(target))
            nearest = core;
    return nearest;
}

/// The bins from a lobe's edge towards a target. A skirt follows the keying's clicks, as they do.
span edge_facing(const span& lobe, const span& target)
{
    const int64_t inset = lobe.length() / 4;
    const int64_t width = std::clamp<int64_t>(inset + lobe.gap_to(target) / 2, 2,
                                              std::max(2 * target.length(), lobe.length()));
    return lobe.middle() < target.middle() ? span{ 0, width }.shifted(lobe.end - inset)
                                           : span{ -width, 0 }.shifted(lobe.begin + inset);
}

/// At most `length` samples in which both are on, from where the weaker is loudest.
span time_to_compare(const block& now, const track& strong, const track& weak, int64_t length)
{
    const span common = strong.when.within(weak.when).within(
        { now.past.frames().begin * now.past.hop(), now.heard.end });
    const int64_t begin =
        std::max(common.begin, std::min(weak.loudest().when.begin, common.end - length));
    return common.within({ begin, begin + length });
}

/// Two transmitters beat: with shares p and 1 − p of the power, their sum has a kurtosis of at
/// least 1 + 2 p (1 − p). The tones and sidebands of FSK and FM sum to a steady envelope instead.
bool sum_to_steady_envelope(const block& now, const track& strong, const track& weak)
{
    const span own = strong.place.occupied, other = weak.place.occupied.beside(own, now.bins());
    const int64_t mirror = std::lround(2 * strong.place.centre) + 1; // sidebands come in pairs
    const span both = own.joined(other).joined({ mirror - other.end, mirror - other.begin });
    const passband all(now.past, both.widened(both.length() / 8), 2),
        part(now.past, weak.place.core, 1);
    const span when = time_to_compare(now, strong, weak, most_compared * all.decimation)
                          .within(weak.loudest().when);
    if (when.length() < 32 * all.decimation)
        return false;
    const beam& weights = weak.loudest().weights;
    const double gain = sum(powers(weights));
    const series power = powers(tune(now.past, all, weights, when)),
                 its = powers(tune(now.past, part, weights, when));
    const double mean = as_array(power).mean(), noise = gain * now.noise_in(all) / mean,
                 signal = 1 - noise;
    const double share = (as_array(its).mean() - gain * now.noise_in(part)) / mean / signal;
    const double unsteadiness =
        (kurtosis(as_array(power)) - 4 * noise + 2 * noise * noise) / (signal * signal) - 1;
    // The error is mostly that of the floor, some tenth.
    const double error =
        0.2 * noise / signal + 4 * noise / signal * std::sqrt(all.oversampling() / power.size());
    return signal > 0 && unsteadiness + 2 * error < share * (1 - share);
}

/// Whether one began on top of the other, while that was steady and had its usual power.
bool lies_on(const track& upper, const track& lower)
{
    if (std::find(upper.lies_on.begin(), upper.lies_on.end(), lower.id) == upper.lies_on.end())
        return false;
    const span when = upper.when.within(lower.when);
    double energy = 0;
    for (const fragment& each : lower.fragments)
        energy += each.power * each.counted.within(when).length();
    return 2 * energy * lower.when.length() > lower.energy * when.length();
}

/// Where a collision began at a block's very end, that block parted it on too few samples. What it
/// made of them is rough, and gives way as soon as the next block has heard more.
bool is_false_start(const block& now, const track& strong, const track& weak)
{
    return !weak.fragments.front().is_polished && weak.heard.variance() > rough_variance &&
           2 * weak.when.length() < std::min(strong.when.length(), now.heard.length()) &&
           std::abs(strong.when.begin - weak.when.begin) < weak.when.length();
}

/// A region has no one column, so it may own whatever lies in its band or under its skirt. Only a
/// signal that is much wider, or much narrower and still, is known to be no piece of it.
bool may_own(const block& now, const track& region, const track& other)
{
    const bool is_beside = band_beside(other, region, now.bins()).gap_to(region.place.core) >= 0;
    constexpr int64_t much_wider = 3;
    return region.is_region() &&
           (other.is_region() || other.when.length() < now.past.hop() ||
            other.place.core.length() < much_wider * region.place.core.length()) &&
           (other.channel != channel_kind::still ||
            region.could_hold(other.place.core, now.bins()) ||
            (is_beside && is_under_skirt(now, region, other)));
}

bool may_be_pieces(const block& now, const track& a, const track& b)
{
    return may_own(now, a, b) || may_own(now, b, a);
}

/// A column may move, so the stronger's at the weaker's own time counts too. A region's is rough.
bool share_column(const track& strong, const track& weak)
{
    const bool is_rough = strong.is_region() || weak.heard.variance() > rough_variance;
    if (strong.heard.is_like(weak.heard))
        return true;
    const fragment& own = weak.loudest();
    return strong.fragments.size() > 1 &&
           std::any_of(strong.fragments.begin(), strong.fragments.end(), [&](const fragment& each) {
               return each.when.gap_to(own.when) < 0 &&
                      are_alike_levels(each.level, strong.level) &&
                      ((is_rough && misalignment(each.heard.direction, own.heard.direction) <
                                        rough_misalignment) ||
                       each.heard.is_like(own.heard));
           });
}

enum class finding { independent, unproven, touched, alike, together, alternating };

finding compare_powers(const block& now, const track& strong, const track& weak, bool is_skirt)
{
    const span band = weak.place.core;
    const span lobe = lobe_facing(strong, band, weak.loudest().when, now.bins());
    const span strip = is_skirt ? edge_facing(lobe, band) : lobe;
    const double size = 1.5 * std::max(band.length(), strip.length()) + 4;
    const passband first(now.past, strip, 2, size), second(now.past, band, 2, size);
    const span when = time_to_compare(now, strong, weak, most_compared * first.decimation);
    if (first.decimation != second.decimation || when.length() == 0)
        return finding::unproven;
    const beam& weights = weak.loudest().weights;
    const series a = powers(tune(now.past, first, weights, when)),
                 b = powers(tune(now.past, second, weights, when));

    const double clarity = std::max(1 - now.noise_in(second) / as_array(b).mean(), 0.0);
    const double expected = least_dependence * clarity;
    bool is_ruled_out = false, is_alike = false, is_touched = false;
    for (const Eigen::Index batch : batch_lengths) {
        const dependence found(as_array(a), as_array(b), batch);
        const double size = std::abs(found.correlation), score = std::abs(found.score);
        if ((score > dependence_score && size > expected) ||
            (score > strong_dependence_score && size > strong_dependence)) {
            if (found.score < 0)
                return finding::alternating;
            if (size > copied_dependence * clarity)
                return finding::together;
            is_alike = true;
        }
        is_touched |= score > dependence_score;
        // The correlation's standard error is size / score.
        is_ruled_out |= found.batches >= 32 && size * (score + 2) < expected * score;
    }
    if (is_alike || is_touched)
        return is_alike ? finding::alike : finding::touched;
    // A bare carrier has no envelope to compare.
    return is_ruled_out && weak.place.width > carrier_width ? finding::independent
                                                            : finding::unproven;
}

} // namespace

dependence::dependence(const row_array& a, const row_array& b, Eigen::Index batch)
{
    const float scale_a = 1 / a.mean(), scale_b = 1 / b.mean();
    double ab = 0, aa = 0, bb = 0, squares = 0;
    for (Eigen::Index first = 0; first + batch <= a.size(); first += batch, ++batches) {
        const auto x = (a.segment(first, batch) - a.segment(first, batch).mean()) * scale_a;
        const auto y = (b.segment(first, batch) - b.segment(first, batch).mean()) * scale_b;
        const double product = (x * y).sum();
        ab += product;
        squares += product * product;
        aa += x.square().sum();
        bb += y.square().sum();
    }
    if (squares > 0) {
        correlation = ab / std::sqrt(aa * bb);
        score = ab / std::sqrt(squares);
    }
}

bool may_be_related(const block& now, const track& strong, const track& weak, bool can_grow)
{
    const auto blur = static_cast<int64_t>(2 * now.bins() / weak.place.width);
    double common = 0; // of the weaker's energy
    for (const fragment& each : weak.fragments)
        common += each.power * each.counted.within(strong.when.widened(blur)).length();
    const int64_t gap = strong.when.gap_to(weak.when);
    const bool meets_band = band_beside(weak, strong, now.bins()).gap_to(strong.place.core) < 0;
    if (strong.is_pedestal() || weak.is_pedestal())
        return false;
    if (may_be_pieces(now, strong, weak))
        return can_grow ? gap < (meets_band ? now.pause.keying_gap() : 0)
                        : 2 * common >= weak.energy;
    // With an array, a brief signal from the same direction is no other sender, whatever its level.
    const bool is_brief = now.past.channels() > 1 && 2 * weak.when.length() < strong.when.length();
    const bool takes_over =
        gap < 0 && meets_band && (is_brief || are_alike_levels(strong.level, weak.level));
    return (2 * common >= weak.energy || takes_over) &&
           weak.level < level_tolerance * strong.level &&
           (share_column(strong, weak) || is_false_start(now, strong, weak));
}

relation relation_of(const block& now, const track& strong, const track& weak, bool is_neighbour)
{
    const span core = band_beside(weak, strong, now.bins());
    const bool are_pieces = may_be_pieces(now, strong, weak);
    if (are_pieces && core.gap_to(strong.place.occupied) < 0)
        return relation::part;
    if (lies_on(weak, strong) || lies_on(strong, weak))
        return sum_to_steady_envelope(now, strong, weak) ? relation::part : relation::none;
    if (is_within_spectrum(now, strong, weak))
        return relation::part;

    const bool is_skirt = is_under_skirt(now, strong, weak);
    const bool is_keyed_with = are_keyed_together(now, strong, weak);
    const bool is_close =
        core.gap_to(strong.place.core) < std::max(core.length(), strong.place.core.length());
    // With an array, their common column is evidence enough.
    if (now.past.channels() > 1 && is_skirt && (!are_pieces || share_column(strong, weak)))
        return relation::part;
    const bool is_spur = is_keyed_with && spur_ratio * weak.level < strong.level;
    if (is_spur && is_skirt)
        return relation::part;
    if (!is_neighbour)
        return is_spur ? relation::byproduct : relation::none;
    if (sum_to_steady_envelope(now, strong, weak))
        return relation::part;
    switch (compare_powers(now, strong, weak, is_skirt)) {
    case finding::alternating:
        return are_alike_levels(weak.level, strong.level) || is_skirt ? relation::part
                                                                      : relation::byproduct;
    case finding::together:
        return is_skirt || is_close ? relation::part : relation::byproduct;
    case finding::alike:
        return is_skirt || is_close ? relation::part : relation::none;
    case finding::touched: // a neighbour catches clicks too, but is not on for just as long
        return is_skirt && weak.when.widened(strong.when.length() / 20).holds(strong.when)
                   ? relation::part
               : is_spur ? relation::byproduct
                         : relation::none;
    case finding::unproven:
        return is_spur                     ? relation::byproduct
               : is_skirt || is_keyed_with ? relation::part
                                           : relation::none;
    default:
        return is_skirt && is_keyed_with ? relation::part
               : is_spur                 ? relation::byproduct
                                         : relation::none;
    }
}

} // namespace gr::sparsefusion::events
