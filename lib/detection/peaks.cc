#include "detection/peaks.h"

#include <volk/volk.h>

#include <array>

namespace gr::sparsefusion::events {
namespace {

/// Three bins of a slice average about 12 independent values, so noise all but never reaches this
/// multiple of its mean, even where the receiver's gain is 2 dB above its mean.
constexpr float summit_over_floor = 6;
constexpr float summit_over_ground = 3.5;
constexpr float edge_over_floor = 2.5;
constexpr float edge_under_summit = 20;

/// A window spreads even a carrier over this many more bins on either side.
constexpr int spread = 2;

} // namespace

peak_finder::peak_finder(int bins) : d_smooth(bins), d_claimed(bins)
{
    d_summits.reserve(bins);
    d_peaks.reserve(most_peaks);
}

const std::vector<peak>& peak_finder::find(const float* spectrum, float floor)
{
    d_peaks.clear();
    list_summits(spectrum, summit_over_floor * floor);
    std::fill(d_claimed.begin(), d_claimed.end(), 0);
    for (const int summit : d_summits) {
        if (d_claimed[summit] || is_masked(summit) || d_peaks.size() == most_peaks)
            continue;
        const int above = reach(summit, 1, 1, floor);
        const int below = reach(summit, -1, 1 + above, floor);
        claim({ summit - below, summit + above }, d_smooth[summit], floor);
    }
    return d_peaks;
}

void peak_finder::list_summits(const float* spectrum, float threshold)
{
    const int last = bins() - 1;
    float* smooth = d_smooth.data();
    volk_32f_x2_add_32f(smooth + 1, spectrum, spectrum + 2, last - 1);
    smooth[0] = spectrum[last] + spectrum[1];
    smooth[last] = spectrum[last - 1] + spectrum[0];
    volk_32f_x2_add_32f(smooth, smooth, spectrum, bins());
    volk_32f_s32f_multiply_32f(smooth, smooth, 1 / 3.0F, bins());

    d_summits.clear();
    for (int bin = 0; bin <= last; ++bin)
        if (smooth[bin] > threshold && smooth[bin] >= smooth[(bin - 1) & last] &&
            smooth[bin] >= smooth[(bin + 1) & last])
            d_summits.push_back(bin);
    std::sort(d_summits.begin(), d_summits.end(),
              [&](int a, int b) { return smooth[a] > smooth[b]; });
}

/// Keying leaves sidelobes that fall with the square of the distance.
bool peak_finder::is_masked(int bin) const
{
    return std::any_of(d_peaks.begin(), d_peaks.end(), [&](const peak& stronger) {
        const float scale = std::clamp(stronger.where.width() / 2, 6, 24);
        const float fall =
            scale / (scale + std::max(stronger.where.gap_to({ bin, bin }, bins()), 0));
        return d_smooth[bin] < 0.12F * stronger.density * fall * fall;
    });
}

/// What a summit stands on, to one side: a wide signal, or else the noise.
float peak_finder::ground(int summit, int direction, float floor) const
{
    std::array<float, 9> beside;
    for (size_t i = 0; i < beside.size(); ++i)
        beside[i] = d_smooth[(summit + direction * static_cast<int>(12 + 4 * i)) & (bins() - 1)];
    const auto median = beside.begin() + beside.size() / 2;
    std::nth_element(beside.begin(), median, beside.end());
    return d_smooth[summit] > summit_over_ground * *median ? std::max(*median, floor) : floor;
}

/// How far a peak that is `width` bins wide so far extends from its summit. It bridges short dips
/// and denser peaks, such as a carrier on top of it, but does not climb another's skirt.
int peak_finder::reach(int summit, int direction, int width, float floor) const
{
    const float top = d_smooth[summit];
    const float edge =
        std::max(top / edge_under_summit, edge_over_floor * ground(summit, direction, floor));
    int reached = 0, dip = 0;
    for (int step = 1; width + step <= bins() && dip <= 1 + (width + reached) / 16; ++step) {
        const int bin = (summit + direction * step) & (bins() - 1);
        if (d_claimed[bin])
            continue;
        if (d_smooth[bin] > top)
            break;
        dip = d_smooth[bin] < edge ? dip + 1 : 0;
        reached = dip == 0 ? step : reached;
    }
    return reached;
}

void peak_finder::claim(const band& where, float density, float floor)
{
    float power = 0;
    for (int bin = where.low - spread; bin <= where.high + spread; ++bin) {
        const int place = bin & (bins() - 1);
        if (!d_claimed[place])
            power += std::max(d_smooth[place] - floor, 0.0F);
        d_claimed[place] = 1;
    }
    const bool is_foot = std::any_of(d_peaks.begin(), d_peaks.end(), [&](const peak& denser) {
        return denser.power > power && denser.where.gap_to(where, bins()) <= spread;
    });
    d_peaks.push_back({ where, density, power, is_foot });
}

} // namespace gr::sparsefusion::events
