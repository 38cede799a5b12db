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

void periodogram::measure(const sample* input, int frames, float* spectrum)
{
    const int bins = size();
    std::fill_n(spectrum, bins, 0.0F);
    for (int frame = 0; frame < frames; ++frame, input += bins / 2) {
        // Not VOLK's complex-by-real product, which may leave flush-to-zero on in the caller.
        volk_32f_x2_multiply_32f(reinterpret_cast<float*>(d_tapered.data()),
                                 reinterpret_cast<const float*>(input), d_window.data(), 2 * bins);
        d_transform(d_tapered.data(), d_bins.data());
        volk_32fc_magnitude_squared_32f(d_frame.data(), d_bins.data(), bins);
        volk_32f_x2_add_32f(spectrum, spectrum, d_frame.data(), bins);
    }
    volk_32f_s32f_multiply_32f(spectrum, spectrum, 1.0F / frames, bins);
}

} // namespace gr::sparsefusion::events
