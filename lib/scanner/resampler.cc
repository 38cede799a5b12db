#include "scanner/resampler.h"

#include <volk/volk.h>

#include <cmath>

namespace gr::sparsefusion::scanning {
namespace {

/// The sinc's zero crossings on either side.
constexpr double sinc_lobes = 16;

/// Taking the nearest of this many phases per sample of the lower rate errs by under -55 dB.
constexpr double phases_per_sample = 512;

/// A sinc under a Blackman window, at a distance in samples of the lower rate.
double windowed_sinc(double distance)
{
    const double angle = M_PI * distance;
    if (std::abs(distance) >= sinc_lobes)
        return 0;
    return (distance == 0 ? 1 : std::sin(angle) / angle) *
           (0.42 + 0.5 * std::cos(angle / sinc_lobes) + 0.08 * std::cos(2 * angle / sinc_lobes));
}

} // namespace

resampler::resampler(double step) : d_step(step)
{
    const double stretch = std::max(step, 1.0);
    d_reach = 8 * static_cast<size_t>(std::ceil(sinc_lobes * stretch / 8));
    d_phases = static_cast<size_t>(std::ceil(phases_per_sample / stretch));
    d_held.resize(d_reach);
    d_next = d_reach;
    for (size_t phase = 0; phase <= d_phases && step != 1; ++phase)
        for (size_t tap = 1; tap <= 2 * d_reach; ++tap) {
            const double distance = d_reach + static_cast<double>(phase) / d_phases - tap;
            d_taps.push_back(windowed_sinc(distance / stretch) / stretch);
        }
}

void resampler::push(const samples& input, samples& output)
{
    if (d_step == 1) {
        output.insert(output.end(), input.begin(), input.end());
        return;
    }
    d_held.insert(d_held.end(), input.begin(), input.end());
    produce(static_cast<double>(d_held.size() - d_reach), output);
    const size_t spent = static_cast<size_t>(d_next) - d_reach;
    d_held.erase(d_held.begin(), d_held.begin() + spent);
    d_next -= spent;
}

void resampler::flush(samples& output)
{
    const size_t end = d_held.size();
    d_held.resize(end + d_reach);
    produce(static_cast<double>(end), output);
    d_held.assign(d_reach, 0);
    d_next = d_reach;
}

void resampler::produce(double end, samples& output)
{
    for (; d_next < end; d_next += d_step) {
        const auto before = static_cast<size_t>(d_next);
        const size_t phase = std::lround((d_next - before) * d_phases);
        volk_32fc_32f_dot_prod_32fc(&output.emplace_back(), &d_held[before + 1 - d_reach],
                                    &d_taps[phase * 2 * d_reach], 2 * d_reach);
    }
}

} // namespace gr::sparsefusion::scanning
