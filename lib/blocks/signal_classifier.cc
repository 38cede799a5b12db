#include <gnuradio/sparsefusion/signal_classifier.h>

#include "blocks/enrolment.h"
#include "blocks/event_pdu.h"
#include "blocks/event_sink.h"
#include "blocks/support.h"
#include "views/views.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/sparsefusion/signal_examples.h>

namespace gr::sparsefusion {
namespace {

// Messages are handled on the block's own thread, between calls to general_work.
class signal_classifier_impl : public signal_classifier, public event_sink
{
public:
    signal_classifier_impl(const classifier& start, const events::detector_settings& settings,
                           int inputs)
        : gr::block("signal_classifier", iq_inputs(inputs), gr::io_signature::make(0, 0, 0)),
          event_sink(settings, inputs),
          d_enrolment(start, d_logger, [this](const pmt::pmt_t& pdu) { return features_in(pdu); })
    {
        add_message_input(*this, d_logger, "enrol",
                          [this](const pmt::pmt_t& message) { d_enrolment.handle(message); });
    }

    void set_sample_rate(double sample_rate) override { request_sample_rate(sample_rate); }

    model taught() const override { return d_enrolment.classifier().settled().taught(); }

    bool stop() override
    {
        d_enrolment.wait_for_saves();
        return true;
    }

private:
    std::vector<double> features_in(const pmt::pmt_t& pdu)
    {
        return d_views.describe(read_event_pdu(pdu));
    }

    bool publish(const events::event& found, pmt::pmt_t description) override
    {
        std::vector<double> features = d_views.describe(found.signal);
        const verdict named = d_enrolment.classifier().current().classify(features);
        if (found.is_background && !named.label)
            return false;

        d_enrolment.remember(std::move(features)); // its ids count as the description's do
        description = pmt::dict_add(description, pmt::mp("label"),
                                    named.label ? pmt::mp(*named.label) : pmt::PMT_NIL);
        message_port_pub(d_events_port, pmt::dict_add(description, pmt::mp("score"),
                                                      pmt::from_double(named.score)));
        return true;
    }

    events::viewer d_views;
    enrolment d_enrolment;
};

} // namespace

signal_classifier::sptr signal_classifier::make(const std::string& model, double sample_rate,
                                                int inputs, double pause, double interval)
{
    return make(classifier(model.empty() ? signal_model(sample_rate) : model::load(model)),
                sample_rate, inputs, pause, interval);
}

signal_classifier::sptr signal_classifier::make(const classifier& model, double sample_rate,
                                                int inputs, double pause, double interval)
{
    events::require_signal_views(model.taught());
    return gnuradio::make_block_sptr<signal_classifier_impl>(
        model,
        events::detector_settings{ sample_rate, pause, interval, events::viewer::most_samples },
        inputs);
}

} // namespace gr::sparsefusion
