#include "detection/receiver_offset.h"

#include <numeric>

namespace gr::sparsefusion::events {
namespace {

/// In variances. Noise leaves the gate once in e¹² blocks.
constexpr double offset_gate = 12;

/// The factor by which the variance grows each block, which gives a memory of some 20 blocks.
constexpr double offset_forgetting = 1.05;

/// A mean that stays outside the gate for so many blocks, some 3 s, is a new offset.
constexpr int blocks_to_adopt = 100;

} // namespace

sample receiver_offset::update(const samples& means)
{
    if (means.size() < 2)
        return sample(d_value);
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
    return sample(d_value);
}

} // namespace gr::sparsefusion::events
