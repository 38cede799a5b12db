#include "views/prepared.h"

#include "detection/arrays.h"
#include "detection/periodogram.h"

#include <volk/volk.h>

#include <cmath>

namespace gr::sparsefusion::views {

prepared::prepared(const baseband& signal)
    : values(signal.values.begin(),
             signal.values.begin() + std::min(signal.values.size(), most_samples)),
      rate(signal.rate), passband(signal.passband), resolution(rate / passband)
{
    const double mean = std::max(events::sum(events::powers(values)) / values.size(), 1e-30);
    auto* parts = reinterpret_cast<float*>(values.data());
    volk_32f_s32f_multiply_32f(parts, parts, 1 / std::sqrt(mean), 2 * values.size());
    noise = std::min(signal.noise / mean, 0.9);
    power = events::powers(values);
    envelope.resize(values.size());
    volk_32f_sqrt_32f(envelope.data(), power.data(), power.size());
    envelope = events::smoothed(envelope, 2 * resolution);
    spectrum = welch_spectrum(values);
    pulses = find_pulses(envelope, resolution);

    double on_time = 0, long_time = 0;
    for (const run& pulse : pulses) {
        on_time += pulse.length();
        long_time += pulse.length() * std::clamp(pulse.length() / resolution / 128 - 0.5, 0.0, 1.0);
    }
    if (on_time > 0)
        unkeyed = std::clamp(2 * long_time / on_time - 0.5, 0.0, 1.0);
    never_stops =
        on_time > 0.95 * values.size() && (signal.is_continuous || values.size() == most_samples);
}

series welch_spectrum(const samples& values)
{
    thread_local events::periodogram welch(spectrum_size);
    return welch.measure_all(values);
}

double kurtosis(const series& power, double noise, double resolution)
{
    const series local = events::smoothed(power, 256 * resolution);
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
    constexpr int reach = 6;
    const double line = around(reach), surroundings = around(3 * reach + 1) - line;
    return (line - surroundings / 2) / events::sum(spectrum);
}

} // namespace gr::sparsefusion::views
