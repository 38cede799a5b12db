#pragma once

#include <gnuradio/block.h>
#include <gnuradio/sparsefusion/api.h>

namespace gr::sparsefusion {

/// Finds transmissions in an IQ stream, in time and frequency, with no threshold to set.
///
/// Each leaves on the message port `events` as a PDU: its samples, tuned to its centre, filtered
/// and decimated, and a dictionary with `id`, `sample`, `start`, `duration`, `offset`, `bandwidth`,
/// `level`, `sample_rate`, `passband`, `noise` and `continuous`, and `time` and `frequency` if tags
/// gave them.
class SPARSEFUSION_API event_detector : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<event_detector>;

    /// \param sample_rate in Hz
    /// \param pause the seconds of silence that end an event; repeats that follow sooner are one
    /// \param interval the seconds per event of a signal that goes on
    static sptr make(double sample_rate, double pause = 0.06, double interval = 1.0);

    /// Ends the events under way, and goes on at this rate. Any thread may call it.
    virtual void set_sample_rate(double sample_rate) = 0;
};

} // namespace gr::sparsefusion
