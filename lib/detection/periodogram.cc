#include "detection/periodogram.h"

#include <volk/volk.h>

#include <cmath>

namespace gr::sparsefusion::events {

periodogram::periodogram(int size) : d_transform(size), d_tapered(size), d_bins(size), d_frame(size)
{
    const series window = hann(size);
    const float scale = 1 / std::sqrt(dot(window, window) * size);
    for (const float weight : window)
        d_window.insert(d_window.end(), 2, weight * scale);
}

void periodogram::add_frame(const sample* input, const span& part, float* spectrum)
{
    std::fill_n(d_tapered.begin(), part.begin, sample());
    std::fill(d_tapered.begin() + part.end, d_tapered.end(), sample());
    // Not VOLK's complex-by-real product, which may leave flush-to-zero on in the caller.
    volk_32f_x2_multiply_32f(reinterpret_cast<float*>(&d_tapered[part.begin]),
                             reinterpret_cast<const float*>(input), &d_window[2 * part.begin],
                             2 * part.length());
    d_transform(d_tapered.data(), d_bins.data());
    volk_32fc_magnitude_squared_32f(d_frame.data(), d_bins.data(), size());
    volk_32f_x2_add_32f(spectrum, spectrum, d_frame.data(), size());
}

void periodogram::measure(const sample* input, int frames, float* spectrum)
{
    std::fill_n(spectrum, size(), 0.0F);
    for (int frame = 0; frame < frames; ++frame, input += size() / 2)
        add_frame(input, { 0, size() }, spectrum);
    volk_32f_s32f_multiply_32f(spectrum, spectrum, 1.0F / frames, size());
}

series periodogram::measure_all(const samples& values)
{
    const int64_t hop = size() / 2, count = values.size(), frames = (count + hop - 1) / hop + 1;
    series spectrum(size());
    for (int64_t first = -hop; first < count; first += hop) {
        const span part = span{ 0, count }.shifted(-first).within({ 0, size() });
        add_frame(values.data() + (first + part.begin), part, spectrum.data());
    }
    volk_32f_s32f_multiply_32f(spectrum.data(), spectrum.data(), 1.0F / frames, size());
    return spectrum;
}

} // namespace gr::sparsefusion::events
