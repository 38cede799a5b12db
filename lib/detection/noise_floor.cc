#include "detection/noise_floor.h"

#include "detection/bursts.h"
#include "detection/cusum.h"
#include "detection/gaussianity.h"

namespace gr::sparsefusion::events {
namespace {

constexpr Eigen::Index most_subbands = 64, least_subband_bins = 4;

/// Brief signals are told from the noise in stretches of so many frames.
constexpr Eigen::Index stretch_frames = 4;

/// Fewer stretches than this measure the floor worse than it is known already.
constexpr Eigen::Index stretches_to_update = 4;

/// In standard deviations: the margin on a floor that was measured on few frames.
constexpr double safe_deviations = 4;

/// In shares of the sample rate from 0 Hz: the least half width of a receiver's passband, and where
/// its edge begins.
constexpr double passband_edge = 0.3, band_edge = 0.45;

/// In dB over the whole sample rate: how steeply a passband may rise. That is 3 dB to its middle.
constexpr double passband_slope = 10;

/// The power ratio by which the floor may stand above that smooth shape: a receiver's ripple.
constexpr float ripple = 1.5;

/// The power ratio within which two sides count as symmetric, and a rise as even over the band.
constexpr float evenness = 2;

/// Power ratios per block. A level that falls by more than `sudden_fall` is believed while it
/// lasts. Otherwise the floor takes `smoothing` of the step, and of a rise no more than
/// `slow_rise`: 2 dB/s.
constexpr float sudden_fall = 2, slow_rise = 1.25, smoothing = 1.0 / 16;

/// Under a bin this much stronger (70 dB) lie rounding errors and the window's leakage.
constexpr float dynamic_range = 1e7;

/// A power ratio (40 dB) to the middle of the band. What is deeper is a filter's rippling stopband.
constexpr float stopband_depth = 1e4;

/// The mean of powers that are each a mean of so many observations, from their lower quartile.
float quiet_mean(const row_array& powers, double observations)
{
    constexpr double quartile_deviations = -0.674;
    return ranked(powers.data(), powers.size(), powers.size() / 4) /
           gamma_quantile(observations, quartile_deviations);
}

struct measured_levels {
    row_array levels;
    double share = 0; ///< of the block, that was not idle
};

/// Each subband's level, by its quiet bins or by its quiet times. Idle frames do not count. Empty
/// if nearly all are idle.
measured_levels subband_levels(const power_plane& plane, int channels, Eigen::Index least_stretches)
{
    const Eigen::Index bins = plane.cells.cols(), frames = plane.cells.rows();
    const Eigen::Index width = std::max(bins / most_subbands, least_subband_bins);
    const auto is_live = [&](Eigen::Index frame) {
        return plane.cells(std::clamp<Eigen::Index>(frame, 0, frames - 1), bins / 2 + 1) > 0;
    };
    plane_array stretches(frames / stretch_frames, bins / width);
    row_array mean = row_array::Zero(bins);
    Eigen::Index live = 0;
    for (Eigen::Index first = 0; first + stretch_frames <= frames; first += stretch_frames) {
        if (!is_live(first - 2) || !is_live(first) || !is_live(first + stretch_frames - 1) ||
            !is_live(first + stretch_frames + 1))
            continue;
        const row_array stretch = mean_of_rows(plane.cells, first, stretch_frames);
        mean += stretch;
        stretches.row(live++) = pooled(stretch, width);
    }
    if (live < least_stretches)
        return {};

    // Adjacent bins are correlated, so two make an observation. Frames hardly are.
    const double per_stretch = static_cast<double>(channels) * stretch_frames;
    row_array levels(stretches.cols());
    for (Eigen::Index i = 0; i < levels.size(); ++i) {
        const float by_bins = quiet_mean(mean.segment(i * width, width) / live, per_stretch * live);
        const float by_times = quiet_mean(stretches.col(i).head(live), per_stretch * width / 2);
        levels[i] = ripple * by_times < by_bins ? by_times : by_bins;
    }
    // From part of a block they are raised by the error that this adds.
    const double share = static_cast<double>(live) / static_cast<double>(stretches.rows());
    const double error =
        (1 / std::sqrt(share) - 1) / std::sqrt(per_stretch * stretches.rows() * width / 2);
    return { levels * static_cast<float>(1 + safe_deviations * error), share };
}

/// The most that noise can be in each bin of some subbands, by the statistics of their samples.
/// Bins that stand out are left out, since they hold signals that are found anyway.
float noise_ceiling(const spectrogram& past, const span& frames, const power_plane& plane,
                    const row_array& levels, const span& subbands)
{
    constexpr float standing_out = 6; // a power ratio: more than a wide signal's own shape
    const Eigen::Index width = past.bins() / levels.size();
    passband filter(past, { subbands.begin * width, subbands.end * width }, 1);
    const row_array mean = values_in(plane.mean, filter.bins);
    for (Eigen::Index i = 0; i < mean.size(); ++i)
        if (mean[i] > standing_out * levels[((filter.bins.begin + i) & (past.bins() - 1)) / width])
            filter.gains[i] = 0;
    const row_array shape = filter.gains.square() * (mean / levels.maxCoeff());
    const double independent = shape.sum() * shape.sum() / shape.square().sum();
    if (!(independent > 1 && independent < 2.0 * mean.size()))
        return HUGE_VALF;

    constexpr int64_t enough_values = 8192;
    int64_t live = plane.cells.rows(); // an idle port's zeros are no quiet moments
    while (live > 0 && plane.cells(live - 1, past.bins() / 2 + 1) > 0)
        --live;
    const int64_t first = (frames.begin + (live > 0 ? live + 2 : 0)) * past.hop();
    const span when{ first, std::min(first + enough_values * filter.decimation,
                                     (frames.end - 1) * past.hop()) };
    if (when.length() == 0)
        return HUGE_VALF;
    const double noise = gaussian_power(tune(past, filter, when), mean.size() / independent);
    return static_cast<float>(noise / filter.noise_width());
}

/// The factor by which the gain has changed, which moves nearly the whole passband evenly; or 1.
float gain_step(const row_array& before, const row_array& now)
{
    series changes;
    for (Eigen::Index i = 0; i < now.size(); ++i)
        if (level_tolerance * before[i] > before[now.size() / 2])
            changes.push_back(now[i] / before[i]);
    const float common = quantile(changes, 0.5);
    constexpr double occupied = 0.1; // the share at either end that signals may have moved
    const bool is_even = quantile(changes, 1 - occupied) < evenness * quantile(changes, occupied);
    return is_even && (common > slow_rise || common < 1 / slow_rise) ? common : 1;
}

} // namespace

row_array floor_curve(const row_array& levels, Eigen::Index bins)
{
    const Eigen::Index count = levels.size(), width = bins / count;
    const row_array knots = values_in(levels, { -2, count })
                                .max(values_in(levels, { -1, count + 1 }))
                                .max(values_in(levels, { 0, count + 2 }));
    const row_array ramp = (row_array::LinSpaced(width, 0, width - 1) + 0.5F) / width;
    row_array curve(bins + width);
    for (Eigen::Index i = 0; i <= count; ++i)
        curve.segment(i * width, width) = knots[i] + (knots[i + 1] - knots[i]) * ramp;
    return curve.segment(width / 2, bins);
}

row_array receivers_share(const row_array& levels, const std::function<bool(const span&)>& is_noise)
{
    const Eigen::Index count = levels.size(), half = count / 2;
    const row_array above = levels.tail(half), below = levels.head(half).reverse();
    const row_array symmetric = above.min(below);

    const auto inner = static_cast<Eigen::Index>(passband_edge * count);
    const auto step = static_cast<float>(std::pow(10, passband_slope / 10 / count));
    row_array smooth = symmetric;
    for (Eigen::Index i = inner - 2; i >= 0; --i)
        smooth[i] = std::min(smooth[i], smooth[i + 1] * step);
    for (Eigen::Index i = 1; i < half; ++i)
        smooth[i] = std::min(smooth[i], smooth[i - 1] * step);

    const auto edge = static_cast<Eigen::Index>(band_edge * count);
    span hump{ edge, edge };
    while (hump.begin > inner / 2 && symmetric[hump.begin] > ripple * smooth[hump.begin])
        --hump.begin;
    const auto even = (above.max(below) < evenness * symmetric).tail(half - hump.begin);
    if (hump.begin < edge && 4 * even.count() >= 3 * even.size() &&
        is_noise({ half + hump.begin, count + half - hump.begin }))
        smooth.tail(even.size()) = symmetric.tail(even.size());

    row_array ceiling(count);
    ceiling << smooth.reverse(), smooth;
    return levels.min(ripple * ceiling);
}

bool noise_floor::update(const spectrogram& past, const span& frames, const power_plane& plane)
{
    const measured_levels measured =
        subband_levels(plane, past.channels(), d_levels.size() > 0 ? stretches_to_update : 1);
    const row_array& levels = measured.levels;
    const Eigen::Index count = levels.size();
    if (count == 0)
        return d_levels.size() > 0;

    const auto ceiling = [&](const span& subbands) {
        return noise_ceiling(past, frames, plane, levels, subbands);
    };
    row_array now = receivers_share(levels, [&](const span& hump) {
        return evenness * ceiling(hump) > values_in(levels, hump).mean();
    });
    const bool is_first = measured.share > d_best_share; // or the first that is this good
    d_best_share = std::max(d_best_share, measured.share);
    if (is_first || now.mean() > slow_rise * d_levels.mean())
        if (const float most = ceiling({ 0, count }); ripple * most < now.mean())
            now = now.min(most);
    now = now.max(std::max(plane.mean.maxCoeff() / dynamic_range, now[count / 2] / stopband_depth));

    if (is_first)
        d_levels = now;
    d_levels *= gain_step(d_levels, now);
    d_levels *= (now / d_levels).min(slow_rise).pow(smoothing);
    const row_array believed = (sudden_fall * now < d_levels).select(now, d_levels);
    d_curve = floor_curve(believed, past.bins()).max(plane.mean.maxCoeff() / dynamic_range);
    return true;
}

} // namespace gr::sparsefusion::events
