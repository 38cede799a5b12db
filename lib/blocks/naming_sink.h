#pragma once

#include "blocks/enrolment.h"
#include "blocks/event_pdu.h"
#include "blocks/event_sink.h"
#include "blocks/support.h"
#include "views/namer.h"

#include <gnuradio/io_signature.h>

namespace gr::sparsefusion {

/// All that the scanner and signal_classifier share: they name events, send the verdicts on
/// `events`, and learn on `enrol`. `Interface` is the block's public class.
template <class Interface>
class naming_sink : public Interface, public event_sink
{
public:
    void set_sample_rate(double sample_rate) override { request_sample_rate(sample_rate); }
    void set_frequency(double frequency) override { request_frequency(frequency); }

    model taught() const override { return d_namer.teaching()->classifier().settled().taught(); }

    bool stop() override
    {
        event_sink::stop();
        d_enrolment.wait_for_saves();
        return true;
    }

protected:
    naming_sink(const classifier& model, const scan_settings& settings, int streams, bool is_live)
        : event_sink(settings, streams, views::most_samples, is_live), d_namer(model),
          d_enrolment(d_namer.teaching(), d_logger, features_in_pdu)
    {
        add_message_input(*this, d_logger, "enrol",
                          [this](const pmt::pmt_t& message) { d_enrolment.handle(message); });
    }

    /// Called for each event after its verdict has been sent.
    virtual void follow_verdict(const scan_event&, const pmt::pmt_t& /*verdict*/) {}

private:
    void publish(std::vector<scanning::heard_event>& heard) override
    {
        std::vector<scan_event> named;
        scanning::name_events(d_namer, threads(), heard, named);
        for (const scan_event& event : named) {
            const pmt::pmt_t verdict = describe_event(event, true);
            send(d_events, verdict);
            follow_verdict(event, verdict);
        }
    }

    views::namer d_namer;
    enrolment d_enrolment;
};

} // namespace gr::sparsefusion
