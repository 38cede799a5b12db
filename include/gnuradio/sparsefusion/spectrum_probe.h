#pragma once

#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/spectrum_reading.h>
#include <gnuradio/sync_block.h>

namespace gr::sparsefusion {

/// Measures the spectrum and level of each input, for a display to fetch at its own pace.
///
/// It looks at a few hundred short frames a second, and at none once nobody reads them, so the
/// stream never waits for the display. Any thread may call any method while the flowgraph runs.
class SPARSEFUSION_API spectrum_probe : virtual public gr::sync_block
{
public:
    using sptr = std::shared_ptr<spectrum_probe>;

    /// @param sample_rate in Hz
    /// @param inputs 0 to 64
    /// @param is_complex whether the streams are complex or float
    /// @param fft_size a power of two from 32 to 32768
    /// @param row_seconds the time that a row of input 0's waterfall covers; 0 for no waterfall
    /// @throws std::invalid_argument
    static sptr make(double sample_rate, int inputs = 1, bool is_complex = true, int fft_size = 512,
                     double row_seconds = 0);

    virtual void set_sample_rate(double sample_rate) = 0;

    /// Each input's mean since the last call, or the last reading again if nothing has arrived.
    virtual std::vector<spectrum_reading> read() = 0;

    /// The waterfall's rows since the last call, oldest first, in dB. The latest 1024 are kept.
    virtual std::vector<std::vector<float>> take_rows() = 0;

    /// The stream's time, on the clock by which events give their `start`.
    virtual double seconds() = 0;
};

} // namespace gr::sparsefusion
