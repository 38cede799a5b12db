#pragma once

#include <gnuradio/sparsefusion/sample_format.h>
#include <gnuradio/sparsefusion/scan_event.h>

namespace gr::sparsefusion {

/// Makes one stream for a decoder out of events: one after another, each centred, levelled and
/// resampled, with quiet gaps between. The pieces of a signal that goes on are joined with no gap.
///
/// One thread at a time may use it.
class SPARSEFUSION_API replayer
{
public:
    explicit replayer(double sample_rate);
    ~replayer();

    /// The stream's next samples. They end with a gap, so that a decoder need not wait for the next
    /// event, unless this one may go on.
    std::vector<std::complex<float>> play(const scan_event& event);

    /// The stream's last samples. It may be played to again.
    std::vector<std::complex<float>> finish();

    /// How many events were wider than the sample rate, and lost part of their band.
    uint64_t narrowed() const;

private:
    struct state;
    std::unique_ptr<state> d_state;
};

/// Stores samples in a format, rounded and clipped.
SPARSEFUSION_API void encode_samples(const std::complex<float>* samples, size_t count,
                                     sample_format format, void* stored);

} // namespace gr::sparsefusion
