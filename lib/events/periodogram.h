#pragma once

#include "events/series.h"

#include <gnuradio/fft/fft.h>

namespace gr::sparsefusion::events {

/// Welch's power spectrum, over Hann frames that overlap by half. Allocates nothing when used.
class periodogram
{
public:
    explicit periodogram(int size);
    ~periodogram();

    int size() const { return static_cast<int>(d_frame.size()); }

    /// Writes the mean over `frames` frames, which take (frames + 1) * size / 2 samples. The bins
    /// are in the FFT's order, and sum to the mean power of a sample.
    void measure(const sample* input, int frames, float* spectrum);

private:
    gr::fft::fft_complex_fwd d_fft;
    volk::vector<float> d_window; ///< each weight twice, for I and Q
    volk::vector<float> d_frame;
};

} // namespace gr::sparsefusion::events
