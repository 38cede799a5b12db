#include "events/periodogram.h"

#include <volk/volk.h>

#include <cmath>

namespace gr::sparsefusion::events {

periodogram::periodogram(int size) : d_fft(size), d_window(size), d_frame(size)
{
    const series window = hann(size);
    volk_32f_s32f_multiply_32f(d_window.data(), window.data(),
                               1 / std::sqrt(dot(window, window) * size), size);
}

void periodogram::measure(const sample* input, int frames, float* spectrum)
{
    const int bins = size();
    std::fill_n(spectrum, bins, 0.0F);
    for (int frame = 0; frame < frames; ++frame, input += bins / 2) {
        volk_32fc_32f_multiply_32fc(d_fft.get_inbuf(), input, d_window.data(), bins);
        d_fft.execute();
        volk_32fc_magnitude_squared_32f(d_frame.data(), d_fft.get_outbuf(), bins);
        volk_32f_x2_add_32f(spectrum, spectrum, d_frame.data(), bins);
    }
    volk_32f_s32f_multiply_32f(spectrum, spectrum, 1.0F / frames, bins);
}

} // namespace gr::sparsefusion::events
