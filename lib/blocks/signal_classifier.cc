#include <gnuradio/sparsefusion/signal_classifier.h>

#include "blocks/naming_sink.h"

namespace gr::sparsefusion {
namespace {

class signal_classifier_impl : public naming_sink<signal_classifier>
{
public:
    signal_classifier_impl(const classifier& model, const scan_settings& settings, int inputs)
        : gr::block("signal_classifier", iq_inputs("inputs", inputs),
                    gr::io_signature::make(0, 0, 0)),
          naming_sink(model, settings, inputs, false)
    {
    }
};

} // namespace

signal_classifier::sptr signal_classifier::make(const std::string& model, double sample_rate,
                                                int inputs, double pause, double interval,
                                                double frequency)
{
    return make(classifier(open_model(model)), sample_rate, inputs, pause, interval, frequency);
}

signal_classifier::sptr signal_classifier::make(const classifier& model, double sample_rate,
                                                int inputs, double pause, double interval,
                                                double frequency)
{
    return gnuradio::make_block_sptr<signal_classifier_impl>(
        model, block_settings(sample_rate, frequency, pause, interval), inputs);
}

} // namespace gr::sparsefusion
