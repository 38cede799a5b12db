#include "detection/receiver_offset.h"

#include <numeric>

namespace gr::sparsefusion::events {
namespace {

/// In variances. Noise leaves the gate once in e¹² blocks.
constexpr double offset_gate = 12;

/// In variances. A signal across 0 Hz passes it by chance once in 50 times, and an offset that
/// stays under it is too weak to be found as a carrier.
constexpr double least_significance = 4;

/// The factor by which the variance grows each block, which gives a memory of some 20 blocks.
constexpr double offset_forgetting = 1.05;

/// A mean that stays outside the gate for so many blocks, some 3 s, is a new offset.
constexpr int blocks_to_adopt = 100;

} // namespace

sample receiver_offset::update(const samples& means)
{
    if (means.size() < 2)
        return established();
    const auto count = static_cast<double>(means.size());
    const std::complex<double> mean =
        std::complex<double>(std::accumulate(means.begin(), means.end(), sample())) / count;
    double variance = 0;
    for (const sample part : means)
        variance += std::norm(std::complex<double>(part) - mean) / (count - 1) / count;

    const double expected = d_variance + variance;
    if (d_variance >= 0 && std::norm(mean - d_value) < offset_gate * expected) {
        d_value += (mean - d_value) * d_variance / expected;
        d_variance *= offset_forgetting * variance / expected;
        d_blocks_outside = 0;
    } else if (d_variance < 0 || 2 * std::abs(mean) < std::abs(d_value) ||
               ++d_blocks_outside > blocks_to_adopt) {
        // A mean that falls towards 0 shows that the old one held a carrier.
        d_value = mean;
        d_variance = variance;
        d_blocks_outside = 0;
    }
    return established();
}

sample receiver_offset::established() const
{
    return std::norm(d_value) > least_significance * d_variance ? sample(d_value) : 0;
}

} // namespace gr::sparsefusion::events
