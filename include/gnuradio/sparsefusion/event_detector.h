#pragma once

#include <gnuradio/block.h>
#include <gnuradio/sparsefusion/api.h>

namespace gr::sparsefusion {

/// Finds transmissions in an IQ stream, in time and frequency, with no threshold to set.
///
/// Each leaves on the message port `events` as a PDU like the scanner's, with no verdict. Its
/// samples have passed the narrower filter that a classifier looks through.
class SPARSEFUSION_API event_detector : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<event_detector>;

    /// \param sample_rate in Hz
    /// \param pause the seconds of silence that end an event; 0 goes by its bandwidth
    /// \param interval the seconds per event of a signal that goes on
    /// \param frequency of the stream's centre, in Hz; 0 takes it from rx_freq tags
    static sptr make(double sample_rate, double pause = 0, double interval = 1.0,
                     double frequency = 0);

    /// A change of either ends the events under way. Any thread may call them.
    virtual void set_sample_rate(double sample_rate) = 0;
    virtual void set_frequency(double frequency) = 0;
};

} // namespace gr::sparsefusion
