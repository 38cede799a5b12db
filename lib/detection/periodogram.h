#pragma once

#include "detection/series.h"
#include "detection/span.h"
#include "support/fourier.h"

#include <volk/volk_alloc.hh>

namespace gr::sparsefusion::events {

/// Welch's power spectrum, over Hann frames that overlap by half. measure() allocates nothing.
class periodogram
{
public:
    explicit periodogram(int size);

    int size() const { return static_cast<int>(d_frame.size()); }

    /// Writes the mean over `frames` frames, which take (frames + 1) * size / 2 samples. The bins
    /// are in the FFT's order, and sum to the mean power of a sample.
    void measure(const sample* input, int frames, float* spectrum);

    /// The same for frames that start before the values and end after them, so that all count
    /// alike.
    series measure_all(const samples& values);

private:
    /// Adds the powers of a frame that holds `input` in this `part`, and zeros elsewhere.
    void add_frame(const sample* input, const span& part, float* spectrum);

    fourier_transform d_transform;
    volk::vector<sample> d_tapered, d_bins;
    volk::vector<float> d_window; ///< each weight twice, for I and Q
    volk::vector<float> d_frame;
};

} // namespace gr::sparsefusion::events
