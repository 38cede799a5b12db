#include <gnuradio/sparsefusion/event_detector.h>

#include "blocks/event_pdu.h"
#include "blocks/event_sink.h"

#include <gnuradio/io_signature.h>

namespace gr::sparsefusion {
namespace {

class event_detector_impl : public event_detector, public event_sink
{
public:
    explicit event_detector_impl(const events::detector_settings& settings)
        : gr::block("event_detector", iq_inputs(1), gr::io_signature::make(0, 0, 0)),
          event_sink(settings, 1)
    {
    }

    void set_sample_rate(double sample_rate) override { request_sample_rate(sample_rate); }

private:
    bool publish(const events::event& found, pmt::pmt_t description) override
    {
        message_port_pub(d_events_port, make_event_pdu(description, found.signal));
        return true;
    }
};

} // namespace

event_detector::sptr event_detector::make(double sample_rate, double pause, double interval)
{
    return gnuradio::make_block_sptr<event_detector_impl>(
        events::detector_settings{ sample_rate, pause, interval });
}

} // namespace gr::sparsefusion
