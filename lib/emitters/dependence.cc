#include "emitters/dependence.h"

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

/// The fewest batches whose score is taken to be normal, and the fewest values for a kurtosis.
constexpr int64_t least_compared = 32;

/// Standard errors by which a measure must fall short before a hypothesis is given up (2%).
constexpr double rejecting_errors = 2;

/// The floor's relative error, which a kurtosis gains twice over.
constexpr double floor_error = 0.1;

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

/// The samples in which both are on, up to `most_compared` values of a filter.
span time_to_compare(const block& now, const track& strong, const track& weak,
                     const passband& filter)
{
    const span kept{ now.past.frames().begin * now.past.hop(), now.heard.end };
    return weak.excerpt(strong.when.within(weak.when).within(kept),
                        most_compared * filter.decimation);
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

keying compare_powers(const block& now, const track& strong, const track& weak, bool is_skirt)
{
    const span band = weak.place.core;
    const span lobe = lobe_facing(strong, band, weak.loudest().when, now.bins());
    const span strip = is_skirt ? edge_facing(lobe, band) : lobe;
    // A power is wider than its signal, so there is room beside both, and they have one rate.
    const double least_size = 1.5 * std::max(band.length(), strip.length()) + 2 * usual_slope;
    const passband first(now.past, strip, usual_slope, least_size),
        second(now.past, band, usual_slope, least_size);
    const span when = time_to_compare(now, strong, weak, first);
    if (first.decimation != second.decimation || when.length() == 0)
        return keying::unproven;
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
                return keying::alternating;
            if (size > copied_dependence * clarity)
                return keying::together;
            is_alike = true;
        }
        is_touched |= score > dependence_score;
        // The correlation's standard error is size / score.
        is_ruled_out |=
            found.batches >= least_compared && size * (score + rejecting_errors) < expected * score;
    }
    if (is_alike || is_touched)
        return is_alike ? keying::alike : keying::touched;
    // A bare carrier has no envelope to compare.
    return is_ruled_out && weak.place.width > carrier_width ? keying::independent
                                                            : keying::unproven;
}

bool sum_to_steady_envelope(const block& now, const track& strong, const track& weak)
{
    const span own = strong.place.occupied, other = weak.place.occupied.beside(own, now.bins());
    const int64_t mirror = std::lround(2 * strong.place.centre) + 1; // sidebands come in pairs
    const span both = own.joined(other).joined({ mirror - other.end, mirror - other.begin });
    const passband all(now.past, both.widened(both.length() / 8), usual_slope),
        part(now.past, weak.place.core, 1);
    const span when = time_to_compare(now, strong, weak, all).within(weak.loudest().when);
    if (when.length() < least_compared * all.decimation)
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
    const double error = 2 * floor_error * noise / signal +
                         4 * noise / signal * std::sqrt(all.oversampling() / power.size());
    return signal > 0 && unsteadiness + rejecting_errors * error < share * (1 - share);
}

} // namespace gr::sparsefusion::events
