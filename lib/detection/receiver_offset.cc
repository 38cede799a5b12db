#include "detection/receiver_offset.h"

#include <array>
#include <numeric>

namespace gr::sparsefusion::events {
namespace {

void subtract(sample offset, sample* values, size_t count)
{
    for (size_t i = 0; offset != sample() && i < count; ++i)
        values[i] -= values[i] != sample() ? offset : sample();
}

/// The mean, if the means of the slice's parts differ by no more than the noise explains.
std::optional<sample> steady_mean(const sample* slice, size_t count, float noise)
{
    std::array<sample, 8> means;
    const size_t part = count / means.size();
    for (size_t i = 0; i < means.size(); ++i)
        means[i] = std::reduce(slice + i * part, slice + (i + 1) * part) / static_cast<float>(part);
    const sample mean = std::reduce(means.begin(), means.end()) / static_cast<float>(means.size());
    float variance = 0;
    for (const sample value : means)
        variance += std::norm(value - mean) / (means.size() - 1);
    return variance < 4 * noise / part ? std::optional(mean) : std::nullopt;
}

} // namespace

void receiver_offset::remove(sample* slice, size_t count) const
{
    subtract(d_value.value_or(0), slice, count);
}

bool receiver_offset::update(sample* slice, size_t count, float noise)
{
    if (d_value == sample())
        return false;
    const auto rest = steady_mean(slice, count, noise);
    if (!rest)
        return false;
    const sample before = d_value.value_or(0), whole = before + *rest;
    if (d_value && 4 * std::norm(*rest) < std::norm(before)) {
        *d_value += *rest / 8.0F;
        return false;
    }
    const bool is_noise = std::norm(whole) < 16 * noise / count;
    if (d_value && !(is_noise && std::norm(before) > 256 * noise / count))
        return false;
    d_value = is_noise ? sample() : whole;
    subtract(*d_value - before, slice, count);
    return *d_value != before;
}

} // namespace gr::sparsefusion::events
