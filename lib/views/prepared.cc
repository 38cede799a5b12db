#include "views/prepared.h"

#include "detection/arrays.h"
#include "detection/periodogram.h"

#include <volk/volk.h>

#include <cmath>

namespace gr::sparsefusion::views {
namespace {

// In independent values.
constexpr double envelope_smoothing = 2; ///< more would blur the shortest pulses
constexpr double local_power_span = 256; ///< good to 6%, and short beside a fade
/// Pulses up to the first are keying. From the second on, they hold a modulation of their own.
constexpr double longest_mark = 64, shortest_packet = 192;

/// Shares of the time on air in long pulses: a preamble takes under the first, and a packet's ramps
/// leave over the second.
constexpr double keyed_share = 0.25, unkeyed_share = 0.75;

/// Of the samples. Dips may take the rest of a signal that never stops.
constexpr double always_on = 0.95;

} // namespace

prepared::prepared(const baseband& signal)
    : values(signal.values.begin(),
             signal.values.begin() + std::min(signal.values.size(), most_samples)),
      rate(signal.rate), passband(signal.passband), resolution(rate / passband)
{
    const double mean = std::max(events::sum(events::powers(values)) / values.size(), 1e-30);
    auto* parts = reinterpret_cast<float*>(values.data());
    volk_32f_s32f_multiply_32f(parts, parts, 1 / std::sqrt(mean), 2 * values.size());
    noise = std::min(signal.noise / mean, most_noise_in_views);
    power = events::powers(values);
    envelope.resize(values.size());
    volk_32f_sqrt_32f(envelope.data(), power.data(), power.size());
    envelope = events::smoothed(envelope, envelope_smoothing * resolution);
    spectrum = welch_spectrum(values);
    pulses = find_pulses(envelope, resolution);

    double on_time = 0, long_time = 0;
    for (const run& pulse : pulses) {
        on_time += pulse.length();
        long_time +=
            pulse.length() * ramp(pulse.length() / resolution, longest_mark, shortest_packet);
    }
    if (on_time > 0)
        unkeyed = ramp(long_time / on_time, keyed_share, unkeyed_share);
    never_stops = on_time > always_on * values.size() &&
                  (signal.is_continuous || values.size() == most_samples);
}

series welch_spectrum(const samples& values)
{
    thread_local events::periodogram welch(spectrum_size);
    return welch.measure_all(values);
}

double kurtosis(const series& power, double noise, double resolution)
{
    const series local = events::smoothed(power, local_power_span * resolution);
    const double count = power.size(), mean = events::sum(power) / count;
    const double fourth = events::dot(power, power) / count - 4 * noise * mean + 2 * noise * noise;
    const double second = events::dot(power, local) / count - 2 * noise * mean + noise * noise;
    return fourth / second;
}

double line_share(const series& spectrum)
{
    const float highest = events::as_array(spectrum).maxCoeff();
    const ptrdiff_t top = std::find(spectrum.begin(), spectrum.end(), highest) - spectrum.begin();
    const auto around = [&](int reach) {
        double total = 0;
        for (auto bin = top - reach; bin <= top + reach; ++bin)
            total += spectrum[bin & (spectrum_size - 1)];
        return total;
    };
    constexpr int reach = 6; // bins, for the window and a drift; twice as many give the floor
    const double line = around(reach), surroundings = around(3 * reach + 1) - line;
    return (line - surroundings / 2) / events::sum(spectrum);
}

} // namespace gr::sparsefusion::views
