#include "detection/noise_floor.h"

#include "kernels/sum.h"

#include <volk/volk.h>

#include <array>
#include <numeric>

namespace gr::sparsefusion::events {
namespace {

constexpr int subbands = 32;
constexpr int middle_subbands = 20;

/// Under a signal this much stronger, the noise is taken for rounding errors and window leakage.
constexpr float dynamic_range = 1e6;

/// Gaussian noise has a kurtosis of 2; PSK, QAM, FSK and FM have 1 to 1.5.
bool has_steady_envelope(const sample* input, int count)
{
    std::array<float, 1024> power;
    count = std::min<int>(count, power.size());
    volk_32fc_magnitude_squared_32f(power.data(), input, count);
    const float total = kernels::sum(power.data(), count);
    if (total == 0)
        return false;
    volk_32f_s32f_multiply_32f(power.data(), power.data(), count / total, count);
    float squares = 0;
    volk_32f_x2_dot_prod_32f(&squares, power.data(), power.data(), count);
    return squares < 1.7F * count;
}

/// The mean of the subbands in the middle that are about as quiet as the third quietest.
float quiet_middle(const std::array<float, subbands>& levels)
{
    std::array<float, middle_subbands> middle;
    std::copy_n(levels.begin(), middle_subbands / 2, middle.begin());
    std::copy_n(levels.rbegin(), middle_subbands / 2, middle.rbegin());
    std::sort(middle.begin(), middle.end());
    const auto quiet_end = std::upper_bound(middle.begin(), middle.end(), 2 * middle[2]);
    return std::accumulate(middle.begin(), quiet_end, 0.0F) / (quiet_end - middle.begin());
}

} // namespace

float noise_floor::measure(const float* spectrum, int bins, const sample* input)
{
    const int width = bins / subbands;
    std::array<float, subbands> levels;
    for (int i = 0; i < subbands; ++i)
        levels[i] = kernels::sum(spectrum + i * width, width) / width;
    const float middle = quiet_middle(levels);
    std::sort(levels.begin(), levels.end());
    const float lowest = std::accumulate(levels.begin(), levels.begin() + 4, 0.0F) / 4;
    const float mean = std::accumulate(levels.begin(), levels.end(), 0.0F) / subbands;

    // A narrow floor must lie deeper than a wide one to be no roll-off. More than 40 dB down is a
    // filter's stopband.
    const auto is_level_up_to = [&](int subband) { return levels[subband] < 2.2F * levels[0]; };
    const bool level_floor_beside =
        middle < 1e4F * lowest &&
        ((is_level_up_to(3) && middle > 8 * lowest) ||
         (is_level_up_to(7) && middle > 2 * lowest && levels[20] > 6 * lowest));
    const auto filled_by_signal = [&] {
        return mean < 1.5F * levels[subbands / 2] && has_steady_envelope(input, 4 * bins);
    };

    if (level_floor_beside || (middle > 4 * lowest && filled_by_signal()))
        d_latest = std::max(lowest, middle * 1e-4F);
    else if (d_latest == 0 || middle < 8 * d_latest || !filled_by_signal())
        d_latest = middle;
    return std::max(d_latest, levels.back() * width / dynamic_range);
}

} // namespace gr::sparsefusion::events
