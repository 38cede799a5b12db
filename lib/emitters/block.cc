#include "emitters/block.h"

#include <volk/volk.h>

namespace gr::sparsefusion::events {

plane_array mean_powers(const block& now)
{
    plane_array result(now.frames.length(), now.bins());
    now.threads.for_each(result.rows(), [&](size_t piece) {
        const auto row = static_cast<Eigen::Index>(piece);
        row_array channel_power(now.bins());
        for (int channel = 0; channel < now.past.channels(); ++channel) {
            volk_32fc_magnitude_squared_32f(
                channel_power.data(), now.past.frame(now.frames.begin + row, channel), now.bins());
            const auto weight =
                static_cast<float>(now.gains[channel] * now.gains[channel] / now.past.channels());
            if (channel == 0)
                result.row(row) = weight * channel_power;
            else
                result.row(row) += weight * channel_power;
        }
    });
    return result;
}

column<double> levelling_gains(const block& now, const row_array& mean_power)
{
    /// Power ratios: to the floor, of a quiet bin; and the error that is left alone (0.5 dB).
    constexpr float quiet = 1.5;
    constexpr double tolerance = 1.12;
    /// So many cells measure a channel's noise to 2%.
    constexpr Eigen::Index enough_cells = 5000;

    const row_array weights = (mean_power < quiet * now.floor).select(now.floor.inverse(), 0);
    const Eigen::Index quiet_bins = (weights > 0).count();
    if (2 * quiet_bins * now.frames.length() < enough_cells)
        return now.gains;
    const int64_t step = std::max<int64_t>(quiet_bins * now.frames.length() / enough_cells, 1);

    column<double> noise = column<double>::Zero(now.gains.size());
    row_array power(now.bins());
    for (int64_t frame = now.frames.begin; frame < now.frames.end; frame += step)
        for (int channel = 0; channel < noise.size(); ++channel) {
            volk_32fc_magnitude_squared_32f(power.data(), now.past.frame(frame, channel),
                                            now.bins());
            noise[channel] += (power * weights).sum();
        }
    // A dead channel keeps a gain of 1, and adds nothing.
    const auto is_live = noise.array() > 0;
    const double mean =
        noise.sum() / static_cast<double>(std::max<Eigen::Index>(is_live.count(), 1));
    const column<double> gains = is_live.select((mean / noise.array()).sqrt(), 1);
    const column<double> change = (gains.array() / now.gains.array()).square();
    return change.maxCoeff() > tolerance * change.minCoeff() ? gains : now.gains;
}

} // namespace gr::sparsefusion::events
