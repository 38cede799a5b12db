#pragma once

#include <gnuradio/block.h>
#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/classifier.h>

namespace gr::sparsefusion {

/// Finds transmissions in IQ streams, as event_detector does, and names each.
///
/// Verdicts leave on the message port `events`: dictionaries with `source`, `id`, `sample`,
/// `start`, `duration`, `offset`, `bandwidth`, `level`, `label` (PMT_NIL for a stranger) and
/// `score`, and `time` and `frequency` if tags gave them.
///
/// The port `enrol` teaches it while it runs. {label, id} names a recent event and {label} the
/// latest; a PDU from event_detector with a `label` is learnt as it is; {save: path} saves the
/// model.
class SPARSEFUSION_API signal_classifier : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<signal_classifier>;

    /// \param model a model file, or "" to start with no examples
    /// \param sample_rate in Hz; it need not be the rate at which the model was learnt
    /// \param inputs streams at that rate, such as a separator's ports
    /// \param pause the seconds of silence that end an event; repeats that follow sooner are one
    /// \param interval the seconds per event of a signal that goes on
    static sptr make(const std::string& model, double sample_rate, int inputs = 1,
                     double pause = 0.06, double interval = 1.0);

    /// The same, from a classifier over a signal_model, which many blocks may share.
    static sptr make(const classifier& model, double sample_rate, int inputs = 1,
                     double pause = 0.06, double interval = 1.0);

    /// Ends the events under way, and goes on at this rate. Any thread may call it.
    virtual void set_sample_rate(double sample_rate) = 0;

    /// The model with all that the block has been taught. Any thread may call it.
    virtual model taught() const = 0;
};

} // namespace gr::sparsefusion
