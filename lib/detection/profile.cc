#include "detection/profile.h"

#include <volk/volk.h>

#include <array>
#include <cmath>
#include <numeric>

namespace gr::sparsefusion::events {
namespace {

/// The mean spectrum over the slices in which a track is on.
struct mean_spectrum {
    series values;
    float floor = 0;

    float operator[](int bin) const { return values[bin & (values.size() - 1)]; }
    int top_in(const band& where) const
    {
        int top = where.low;
        for (int bin = where.low; bin <= where.high; ++bin)
            top = (*this)[bin] > (*this)[top] ? bin : top;
        return top;
    }
    float about(int bin) const { return ((*this)[bin - 1] + (*this)[bin] + (*this)[bin + 1]) / 3; }
};

/// The slices in which a track is on, and no other signal lies on top of it.
std::vector<int64_t> own_slices(const history& past, const track& found, const series& trace)
{
    const float on = std::min(quantile(trace, 0.98), found.strongest) / 8;
    std::vector<int64_t> slices;
    series nearby;
    for (int64_t slice = found.when.begin; slice < found.when.end; ++slice) {
        const float power = trace[slice - found.when.begin];
        if (past.is_live(slice) && power >= on) {
            slices.push_back(slice);
            nearby.push_back(past.power(slice, found.where.widened(32)));
        }
    }
    if (found.was_seen_to_start || !found.is_steady())
        return slices;
    const float usual = quantile(nearby, 0.25);
    std::vector<int64_t> undisturbed;
    for (size_t i = 0; i < slices.size(); ++i)
        if (nearby[i] <= 2.5F * usual)
            undisturbed.push_back(slices[i]);
    return undisturbed;
}

mean_spectrum average(const history& past, const std::vector<int64_t>& slices)
{
    mean_spectrum mean{ series(past.bins()) };
    float* values = mean.values.data();
    for (const int64_t slice : slices) {
        volk_32f_x2_add_32f(values, values, past.spectrum(slice), past.bins());
        mean.floor += past.floor(slice);
    }
    const float scale = 1.0F / std::max<size_t>(slices.size(), 1);
    volk_32f_s32f_multiply_32f(values, values, scale, past.bins());
    mean.floor *= scale;
    return mean;
}

/// What lay around a track just before it began, per bin: the noise, or a wide signal that the
/// track sits on. 0 if that time is not known.
float level_before(const history& past, const track& found)
{
    std::vector<int64_t> slices;
    for (int64_t slice = found.when.begin - 8; slice < found.when.begin - 1; ++slice)
        if (past.is_live(slice))
            slices.push_back(slice);
    const mean_spectrum before = average(past, slices);
    series levels;
    const band around = found.where.widened(24);
    for (int bin = around.low; bin <= around.high; ++bin)
        levels.push_back(before[bin]);
    return quantile(levels, 0.7);
}

/// How many bins beyond `edge` are still this signal: down to `lowest`, or to the valley before a
/// neighbour.
int skirt_width(const mean_spectrum& mean, int edge, int direction, float lowest, int most)
{
    float valley = mean.about(edge);
    int width = 0;
    for (int step = 1; step <= most; ++step) {
        const float value = mean.about(edge + direction * step);
        if (value > 4 * valley)
            return width;
        if (value < lowest)
            return step - 1;
        if (value < valley) {
            valley = value;
            width = step;
        }
    }
    return most;
}

/// The bin, with its fraction, under which a share of the power lies.
double bin_at(const std::vector<double>& cumulative, double share)
{
    const double wanted = share * cumulative.back();
    const auto after = std::lower_bound(cumulative.begin() + 1, cumulative.end() - 1, wanted);
    const double step = *after - after[-1];
    return (after - cumulative.begin()) - 0.5 - (step > 0 ? (*after - wanted) / step : 0.5);
}

/// A window's main lobe is four bins wide, so a carrier adds nothing three bins from its top.
bool is_one_line(const mean_spectrum& mean, int top)
{
    const float near = (mean[top - 3] + mean[top + 3]) / 2;
    const float far = (mean[top - 6] + mean[top + 6]) / 2;
    return mean[top] > 2 * near && near < mean[top] / 300 + 1.5F * far;
}

} // namespace

profile measure(const history& past, const track& found)
{
    const int bins = past.bins();
    const series trace = past.trace(found.when, found.where);
    mean_spectrum mean = average(past, own_slices(past, found, trace));

    const int top = mean.top_in(found.where);
    const float before = found.continues ? 0 : level_before(past, found);
    const bool sits_on_a_signal = before > 2 * mean.floor && 4 * before < mean[top];
    if (sits_on_a_signal)
        mean.floor = before;
    const float lowest = std::max(2 * mean.floor, mean[top] * 1e-4F);
    const int spare =
        std::min((bins - found.where.width()) / 2, sits_on_a_signal ? found.where.width() : bins);
    const band whole{ found.where.low - skirt_width(mean, found.where.low, -1, lowest, spare),
                      found.where.high + skirt_width(mean, found.where.high, 1, lowest, spare) };

    std::vector<double> cumulative{ 0 };
    for (int bin = whole.low; bin <= whole.high; ++bin)
        cumulative.push_back(cumulative.back() + std::max(mean[bin] - mean.floor, 0.0F));

    // Any one share would make the width jump when a carrier or a tone holds just that share.
    constexpr std::array tails{ 0.1, 0.05, 0.025, 0.0125 };
    profile result;
    for (const double tail : tails)
        result.bandwidth +=
            (bin_at(cumulative, 1 - tail) - bin_at(cumulative, tail)) / tails.size();
    const double centre = whole.low + (bin_at(cumulative, 0.1) + bin_at(cumulative, 0.9)) / 2;
    result.centre = std::remainder(centre, bins);
    const band middle{ static_cast<int>(std::floor(centre)), static_cast<int>(std::ceil(centre)) };
    result.where = middle.widened(static_cast<int>(std::min(result.bandwidth, bins - 2.0) / 2));
    result.power = cumulative.back();
    result.floor = mean.floor;
    result.density = mean.about(top);
    result.is_carrier = found.where.width() <= 16 && is_one_line(mean, top) &&
                        quantile(trace, 0.25) > 0.3F * quantile(trace, 0.75);
    return result;
}

int summit(const history& past, const track& found)
{
    return average(past, own_slices(past, found, past.trace(found.when, found.where)))
        .top_in(found.where);
}

track trimmed(const history& past, track found)
{
    // A spur that flickers about the threshold holds some 20 times the noise of a bin.
    const auto is_faint = [&](int64_t slice) {
        const float floor = past.floor(slice);
        const float least =
            std::clamp(64 * floor, found.strongest / keying_range, found.strongest / 6);
        return found.when.length() > 1 &&
               past.power(slice, found.where) - floor * found.where.width() < least;
    };
    while (!found.continues && is_faint(found.when.begin))
        ++found.when.begin;
    while (is_faint(found.when.end - 1))
        --found.when.end;
    return found;
}

edges find_edges(const history& past, const track& found)
{
    series inside, floors;
    for (int64_t slice = found.when.begin; slice < found.when.end; ++slice) {
        inside.push_back(past.power(slice, found.where));
        if (past.is_live(slice))
            floors.push_back(past.floor(slice));
    }
    const float floor = quantile(floors, 0.1);
    const float loud =
        std::min(quantile(inside, 0.9), found.strongest + floor * found.where.width());
    // The mean over few bins varies more by chance.
    const float contrast = std::max(2.0F, 1 + 6 / std::sqrt(1.0F * found.where.width()));

    constexpr int look = 8;
    edges result = edges::unseen;
    for (const int64_t first : { found.when.begin - 1 - look, found.when.end + 1 }) {
        series beside;
        for (int64_t slice = first; slice < first + look; ++slice)
            if (past.floor(slice) > floor / 2)
                beside.push_back(past.power(slice, found.where));
        if (beside.size() < 2)
            continue;
        if (loud > contrast * quantile(beside, 0.5))
            return edges::sharp;
        result = edges::absent;
    }
    return result;
}

} // namespace gr::sparsefusion::events
