#pragma once

#include "support/fourier.h"

#include <gnuradio/sparsefusion/matrix.h>

#include <algorithm>

namespace gr::sparsefusion {

/// The gain with which a frame's bins have the mean power of its samples.
inline float power_keeping_gain(Eigen::Index size)
{
    constexpr float hann_power = 0.375F; // the window's mean square
    return 1 / std::sqrt(hann_power * size);
}

/// The spectra of frames of real or complex samples, under a Hann window.
class frame_transform
{
public:
    /// `size` is a power of two. Samples are multiplied by `gain`.
    explicit frame_transform(Eigen::Index size, float gain = 1)
        : d_transform(size), d_frame(size), d_spectrum(size),
          d_taper(gain * Eigen::ArrayXf::LinSpaced(size, 0, M_PI).sin().square())
    {
    }

    /// In the FFT's order, and valid until the next call.
    template <class T>
    const column<std::complex<float>>& operator()(const T* samples)
    {
        // Not VOLK's product: on unaligned rows it leaves this thread's flush-to-zero on.
        std::transform(d_taper.begin(), d_taper.end(), samples, d_frame.data(),
                       std::multiplies<>());
        d_transform(d_frame.data(), d_spectrum.data());
        return d_spectrum;
    }

private:
    fourier_transform d_transform;
    column<std::complex<float>> d_frame, d_spectrum;
    column<float> d_taper;
};

} // namespace gr::sparsefusion
