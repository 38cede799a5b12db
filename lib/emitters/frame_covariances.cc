#include "emitters/frame_covariances.h"

#include "detection/cusum.h"
#include "kernels/inner_products.h"

namespace gr::sparsefusion::events {
namespace {

/// In standard normal deviations: what makes a frame active, and what makes it unexplained.
constexpr double active_deviations = 3, stray_deviations = 6;

/// A power ratio, for the floor's error.
constexpr double floor_margin = 1.2;

} // namespace

frame_covariances::frame_covariances(const block& now, const span& bins)
    : d_observations(bins.length() / 2.0)
{
    const int channels = now.past.channels();
    const matrix<double> scale =
        now.gains.lazyProduct(now.gains.transpose()) / values_in(now.floor, bins).sum();
    std::vector<const sample*> rows(channels);
    spatial_matrix part(channels, channels);
    for (int64_t frame = now.frames.begin; frame < now.frames.end; ++frame) {
        spatial_matrix& sum = d_frames.emplace_back(spatial_matrix::Zero(channels, channels));
        for_each_part(bins, now.bins(), [&](int64_t, int64_t index, int64_t count) {
            for (int channel = 0; channel < channels; ++channel)
                rows[channel] = now.past.frame(frame, channel) + index;
            kernels::gram(rows.data(), channels, count, part.data());
            sum += part.cwiseProduct(scale);
        });
    }
}

occupied_subspace frame_covariances::subspace(double spread) const
{
    const Eigen::Index channels = d_frames[0].rows();
    const double least =
        channels * floor_margin * gamma_quantile(d_observations * channels, active_deviations);
    spatial_matrix active = spatial_matrix::Zero(channels, channels), all = active;
    double count = 0;
    for (const spatial_matrix& frame : d_frames) {
        all += frame;
        if (frame.trace().real() > least) {
            active += frame;
            ++count;
        }
    }
    // A column's accuracy goes with the squared SNR times the count.
    const auto worth = [&](const spatial_matrix& sum, double frames) {
        return frames > 0 ? std::pow(sum.trace().real() - frames * channels, 2) / frames : -1;
    };
    if (const auto frames = static_cast<double>(d_frames.size());
        worth(all, frames) > worth(active, count))
        return { all / frames, d_observations * frames, spread, 1 };
    return { active / count, d_observations * count, spread, 1 };
}

bool frame_covariances::keep_rank(Eigen::Index rank) const
{
    const size_t quarter = d_frames.size() / 4;
    for (size_t first = 0; first < 4 * quarter; first += quarter) {
        spatial_matrix sum = d_frames[first];
        for (size_t frame = first + 1; frame < first + quarter; ++frame)
            sum += d_frames[frame];
        if (occupied_subspace(sum / quarter, d_observations * quarter, 1).rank() < rank)
            return false;
    }
    return true;
}

bool frame_covariances::all_lie_in(const occupied_subspace& subspace) const
{
    const auto others = static_cast<double>(d_frames[0].rows() - subspace.rank());
    const double most =
        floor_margin * floor_margin * gamma_quantile(d_observations * others, stray_deviations);
    return std::all_of(d_frames.begin(), d_frames.end(), [&](const spatial_matrix& frame) {
        return subspace.power_outside(frame) < most;
    });
}

} // namespace gr::sparsefusion::events
