#include "detection/spectrum_meter.h"

#include "kernels/sum.h"
#include "support/require.h"

#include <volk/volk.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::sparsefusion::events {
namespace {

constexpr double metered_frames_per_second = 400; // meets any burst of 2.5 ms or more
constexpr int most_frames_per_reading = 400;
constexpr double peak_fall_db_per_second = 8;

int checked_fft_size(int size)
{
    require(size >= 32 && size <= 32768 && (size & (size - 1)) == 0, "fft_size is ", size,
            ", but must be a power of two from 32 to 32768");
    return size;
}

float shown_decibels(float power)
{
    return std::max(10 * std::log10(power), spectrum_reading::silence);
}

} // namespace

spectrum_meter::spectrum_meter(int size, bool is_complex, double sample_rate)
    : d_periodogram(checked_fft_size(size)), d_is_complex(is_complex), d_frame(size),
      d_powers(size), d_sums(size)
{
    const size_t shown = is_complex ? size : size / 2 + 1;
    d_reading.frequencies.resize(shown);
    d_reading.spectrum.assign(shown, spectrum_reading::silence);
    d_reading.peaks = d_reading.spectrum;
    set_sample_rate(sample_rate);
}

void spectrum_meter::set_sample_rate(double sample_rate)
{
    require(sample_rate > 0 && sample_rate <= 1e12, "sample_rate is ", sample_rate,
            ", but must be above 0 and at most 1e12");
    const double size = d_periodogram.size(), lowest = d_is_complex ? -size / 2 : 0;
    d_sample_rate = sample_rate;
    d_gap = static_cast<size_t>(std::max(sample_rate / metered_frames_per_second - size, 0.0));
    d_gap_left = std::min(d_gap_left, d_gap);
    for (size_t i = 0; i < d_reading.frequencies.size(); ++i)
        d_reading.frequencies[i] = (lowest + i) * sample_rate / size;
}

template <class T>
void spectrum_meter::feed(const T* samples, size_t count)
{
    while (count > 0 && d_frames < most_frames_per_reading) {
        const size_t passed = std::min(count, d_gap_left);
        const size_t taken = std::min(count - passed, d_frame.size() - d_filled);
        std::copy_n(samples + passed, taken, d_frame.data() + d_filled);
        d_gap_left -= passed;
        d_filled += taken;
        samples += passed + taken;
        count -= passed + taken;
        if (d_filled == d_frame.size())
            measure_frame();
    }
}

template void spectrum_meter::feed(const float*, size_t);
template void spectrum_meter::feed(const sample*, size_t);

void spectrum_meter::measure_frame()
{
    d_filled = 0;
    d_gap_left = d_gap;
    d_periodogram.measure(d_frame.data(), 1, d_powers.data());
    const float total = kernels::sum(d_powers.data(), d_powers.size());
    if (!std::isfinite(total * most_frames_per_reading))
        return;
    volk_32f_x2_add_32f(d_sums.data(), d_sums.data(), d_powers.data(), d_sums.size());
    ++d_frames;
}

/// A real stream's negative frequencies are folded onto its positive ones.
float spectrum_meter::power_shown_at(size_t position) const
{
    const size_t half = d_sums.size() / 2;
    if (d_is_complex)
        return d_sums[(position + half) % d_sums.size()] / d_frames;
    return d_sums[position] * (position % half == 0 ? 1.0F : 2.0F) / d_frames;
}

const spectrum_reading& spectrum_meter::read()
{
    if (d_frames == 0)
        return d_reading;
    const double seconds = d_frames * static_cast<double>(d_frame.size() + d_gap) / d_sample_rate;
    const auto fall = static_cast<float>(peak_fall_db_per_second * seconds);
    for (size_t i = 0; i < d_reading.spectrum.size(); ++i) {
        d_reading.spectrum[i] = shown_decibels(power_shown_at(i));
        d_reading.peaks[i] = std::max(d_reading.spectrum[i], d_reading.peaks[i] - fall);
    }
    d_reading.level =
        shown_decibels(std::accumulate(d_sums.begin(), d_sums.end(), 0.0F) / d_frames);
    std::fill(d_sums.begin(), d_sums.end(), 0.0F);
    d_frames = 0;
    return d_reading;
}

} // namespace gr::sparsefusion::events
