#pragma once

#include "detection/periodogram.h"

#include <gnuradio/sparsefusion/spectrum_reading.h>

namespace gr::sparsefusion::events {

/// A stream's spectrum and level, from frames taken at intervals. The work between two readings
/// is bounded, however fast the stream.
class spectrum_meter
{
public:
    spectrum_meter(int size, bool is_complex, double sample_rate);

    void set_sample_rate(double sample_rate);

    /// T is float or sample.
    template <class T>
    void feed(const T* samples, size_t count);

    /// The mean since the last reading, or that reading again if no frame has been completed.
    const spectrum_reading& read();

private:
    void measure_frame();
    float power_shown_at(size_t position) const;

    periodogram d_periodogram;
    bool d_is_complex;
    double d_sample_rate = 0;
    volk::vector<sample> d_frame;
    size_t d_filled = 0;
    size_t d_gap = 0; ///< samples passed over between frames
    size_t d_gap_left = 0;
    volk::vector<float> d_powers, d_sums;
    int d_frames = 0; ///< in d_sums
    spectrum_reading d_reading;
};

} // namespace gr::sparsefusion::events
