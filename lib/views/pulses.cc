#include "views/pulses.h"

#include <numeric>

namespace gr::sparsefusion::views {
namespace {

float level_while_on(const series& envelope)
{
    const float top = events::quantile(envelope, 0.99);
    series high;
    for (size_t i = 0; i < envelope.size(); i += (envelope.size() / 4096) | 1)
        if (envelope[i] > 0.4F * top)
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
    const std::vector<run> runs = runs_above(envelope, 0.5F * level, 0.15F * level);

    // Keying leaves gaps that are deep, and long or frequent.
    const bool brief_are_rare = gap_share(runs, 3 * resolution) < 0.15;
    const bool short_are_rare = gap_share(runs, 24 * resolution) < 0.02;
    const auto is_dip = [&](const run& gap) {
        const double length = gap.length() / resolution;
        return (length < 3 && brief_are_rare) || (length < 24 && short_are_rare) ||
               (length < 12 && mean_over(envelope, gap) > 0.32 * level);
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
    series gaps;
    for (size_t i = 1; i < pulses.size(); ++i)
        gaps.push_back(pulses[i].begin - pulses[i - 1].end);
    const float parting =
        std::max(0.6F * events::quantile(gaps, 1), 1.5F * events::quantile(gaps, 0.85));
    std::vector<size_t> sizes{ 1 };
    for (const float gap : gaps)
        if (gap > parting)
            sizes.push_back(1);
        else
            ++sizes.back();
    return sizes;
}

} // namespace gr::sparsefusion::views
