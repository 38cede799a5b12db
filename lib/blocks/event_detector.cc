#include <gnuradio/sparsefusion/event_detector.h>

#include "blocks/event_pdu.h"
#include "blocks/event_sink.h"

#include <gnuradio/io_signature.h>

namespace gr::sparsefusion {
namespace {

// Its PDUs hold what the views look at, so that a classifier can learn from them.
class event_detector_impl : public event_detector, public event_sink
{
public:
    explicit event_detector_impl(const scan_settings& settings)
        : gr::block("event_detector", iq_inputs("inputs", 1), gr::io_signature::make(0, 0, 0)),
          event_sink(settings, 1, std::numeric_limits<size_t>::max(), false)
    {
    }

    void set_sample_rate(double sample_rate) override { request_sample_rate(sample_rate); }
    void set_frequency(double frequency) override { request_frequency(frequency); }

private:
    void publish(std::vector<scanning::heard_event>& heard) override
    {
        for (auto& [event, viewed] : heard) {
            event.verdict.id = d_next_id++;
            event.signal = scanning::as_clean_signal(std::move(viewed));
            send(d_events, make_event_pdu(describe_event(event, false), event),
                 event.signal.values.size() * sizeof(gr_complex));
        }
    }

    uint64_t d_next_id = 0;
};

} // namespace

event_detector::sptr event_detector::make(double sample_rate, double pause, double interval,
                                          double frequency)
{
    return gnuradio::make_block_sptr<event_detector_impl>(
        block_settings(sample_rate, frequency, pause, interval));
}

} // namespace gr::sparsefusion
