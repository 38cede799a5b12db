#pragma once

#include <gnuradio/block.h>
#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/classifier.h>

namespace gr::sparsefusion {

/// Finds transmissions in IQ streams that need not be coherent, such as a separator's ports, and
/// names each. A faint copy, on one input, of what another carries is left out.
///
/// Its ports `events` and `enrol` are the scanner's. An event's `source` is its input.
class SPARSEFUSION_API signal_classifier : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<signal_classifier>;

    /// \param model a model file, "common", or "" to start with no examples
    /// \param sample_rate in Hz; it need not be the rate at which the model was learnt
    /// \param inputs streams at that rate, such as a separator's ports
    /// \param pause the seconds of silence that end an event; 0 goes by its bandwidth
    /// \param interval the seconds per event of a signal that goes on
    /// \param frequency of the stream's centre, in Hz; 0 takes it from rx_freq tags
    static sptr make(const std::string& model, double sample_rate, int inputs = 1, double pause = 0,
                     double interval = 1.0, double frequency = 0);

    /// The same, from a classifier over a signal_model, which many blocks may share.
    static sptr make(const classifier& model, double sample_rate, int inputs = 1, double pause = 0,
                     double interval = 1.0, double frequency = 0);

    /// A change of either ends the events under way. Any thread may call them.
    virtual void set_sample_rate(double sample_rate) = 0;
    virtual void set_frequency(double frequency) = 0;

    /// The model with all that the block has been taught. Any thread may call it.
    virtual model taught() const = 0;
};

} // namespace gr::sparsefusion
