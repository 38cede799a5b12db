#include <gnuradio/sparsefusion/scanner.h>

#include "blocks/naming_sink.h"

namespace gr::sparsefusion {
namespace {

class scanner_impl : public naming_sink<scanner>
{
public:
    scanner_impl(const classifier& model, const scan_settings& settings, bool live)
        : gr::block("scanner", iq_inputs("channels", settings.channels),
                    gr::io_signature::make(0, 0, 0)),
          naming_sink(model, settings, 1, live), d_signals(*this, d_logger, "signals", live)
    {
    }

    bool start() override
    {
        keep_signals(d_signals.is_connected());
        return naming_sink::start();
    }

private:
    void follow_verdict(const scan_event& event, const pmt::pmt_t& verdict) override
    {
        if (!event.signal.values.empty())
            send(d_signals, make_event_pdu(verdict, event),
                 event.signal.values.size() * sizeof(gr_complex));
    }

    message_outlet d_signals;
};

} // namespace

scanner::sptr scanner::make(double sample_rate, int channels, const std::string& model,
                            const std::string& array, double frequency, double pause,
                            double interval, bool live, size_t threads)
{
    return make(sample_rate, channels, classifier(open_model(model)),
                array.empty() ? std::nullopt : std::optional(antenna_array::parse(array, channels)),
                frequency, pause, interval, live, threads);
}

scanner::sptr scanner::make(double sample_rate, int channels, const classifier& model,
                            const std::optional<antenna_array>& array, double frequency,
                            double pause, double interval, bool live, size_t threads)
{
    scan_settings settings = block_settings(sample_rate, frequency, pause, interval);
    settings.channels = channels;
    settings.array = array;
    settings.threads = threads;
    return gnuradio::make_block_sptr<scanner_impl>(model, settings, live);
}

} // namespace gr::sparsefusion
