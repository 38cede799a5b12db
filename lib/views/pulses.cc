#include "views/pulses.h"

#include <numeric>

namespace gr::sparsefusion::views {
namespace {

/// Of the level while on. Edges are timed at half of it, which a filter does not move, and must go
/// on by the second, so that noise on an edge makes no pulses.
constexpr float edge_level = 0.5F, hysteresis = 0.15F;

/// Keying leaves gaps that are deep, and long or frequent. So a gap is only a dip if it is shorter
/// than one of these, in independent values, and all such gaps take less than that share of the
/// time on air. Larger values would bridge fast keying, and smaller ones cut up noisy packets.
struct rare_gap {
    double length, share;
};
constexpr rare_gap glitch{ 3, 0.15 }, dropout{ 24, 0.02 };

/// It is a dip too if it is this short, and its mean stays above this share of the level (−10 dB),
/// as that of PSK does between symbols.
constexpr double longest_shallow_dip = 12, shallow_level = 0.32;

/// The median of what is near the top.
float level_while_on(const series& envelope)
{
    constexpr double top_quantile = 0.99; // above spikes, for a signal that is on 1% of the time
    constexpr float near_top = 0.4F;      // −8 dB
    constexpr size_t enough = 4096;       // values; the step is odd, to miss a symbol's period
    const float top = events::quantile(envelope, top_quantile);
    series high;
    for (size_t i = 0; i < envelope.size(); i += (envelope.size() / enough) | 1)
        if (envelope[i] > near_top * top)
            high.push_back(envelope[i]);
    return events::quantile(high, 0.5);
}

double mean_over(const series& values, const run& stretch)
{
    const auto first = values.begin() + static_cast<ptrdiff_t>(stretch.begin);
    const auto last = values.begin() + static_cast<ptrdiff_t>(stretch.end);
    return std::accumulate(first + 1, last + 1, 0.0) / std::max<ptrdiff_t>(last - first, 1);
}

} // namespace

double gap_share(const std::vector<run>& runs, double longest)
{
    double on_time = 0, gap_time = 0;
    for (size_t i = 0; i < runs.size(); ++i) {
        on_time += runs[i].length();
        if (i > 0 && runs[i].begin - runs[i - 1].end < longest)
            gap_time += runs[i].begin - runs[i - 1].end;
    }
    return gap_time / std::max(on_time, 1.0);
}

std::vector<run> runs_above(const series& values, float middle, float margin)
{
    std::vector<run> runs;
    bool is_on = false;
    size_t last_change = 0;
    for (size_t i = 0; i < values.size(); ++i) {
        if (is_on ? values[i] >= middle - margin : values[i] <= middle + margin)
            continue;
        size_t after = i;
        while (after > last_change && (values[after - 1] > middle) != is_on)
            --after;
        const double crossing =
            after > 0 ? after - (values[after] - middle) / (values[after] - values[after - 1]) : 0;
        is_on = !is_on;
        last_change = i;
        if (is_on)
            runs.push_back({ crossing, 1.0 * values.size() });
        else
            runs.back().end = crossing;
    }
    return runs;
}

std::vector<run> find_pulses(const series& envelope, double resolution)
{
    const float level = level_while_on(envelope);
    const std::vector<run> runs = runs_above(envelope, edge_level * level, hysteresis * level);
    const bool glitches_are_rare = gap_share(runs, glitch.length * resolution) < glitch.share;
    const bool dropouts_are_rare = gap_share(runs, dropout.length * resolution) < dropout.share;
    const auto is_dip = [&](const run& gap) {
        const double length = gap.length() / resolution;
        return (length < glitch.length && glitches_are_rare) ||
               (length < dropout.length && dropouts_are_rare) ||
               (length < longest_shallow_dip && mean_over(envelope, gap) > shallow_level * level);
    };
    std::vector<run> pulses;
    for (const run& next : runs)
        if (!pulses.empty() && is_dip({ pulses.back().end, next.begin }))
            pulses.back().end = next.end;
        else
            pulses.push_back(next);
    return pulses;
}

std::vector<size_t> packet_sizes(const std::vector<run>& pulses)
{
    // A pause between packets is about as long as the longest gap, and clearly longer than a data
    // gap. A packet has at least seven pulses, so the gap at this quantile is one of those.
    constexpr float like_longest = 0.6F, clearly_longer = 1.5F;
    constexpr double data_quantile = 0.85;
    series gaps;
    for (size_t i = 1; i < pulses.size(); ++i)
        gaps.push_back(pulses[i].begin - pulses[i - 1].end);
    const float parting = std::max(like_longest * events::quantile(gaps, 1),
                                   clearly_longer * events::quantile(gaps, data_quantile));
    std::vector<size_t> sizes{ 1 };
    for (const float gap : gaps)
        if (gap > parting)
            sizes.push_back(1);
        else
            ++sizes.back();
    return sizes;
}

} // namespace gr::sparsefusion::views
