#include <gnuradio/sparsefusion/signal_classifier.h>

#include "blocks/event_pdu.h"
#include "blocks/event_sink.h"
#include "blocks/support.h"
#include "events/views.h"
#include "kernels/require.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/sparsefusion/live_classifier.h>
#include <gnuradio/sparsefusion/signal_examples.h>

#include <deque>
#include <future>

namespace gr::sparsefusion {
namespace {

/// This many of the latest events can be named by their id.
constexpr size_t events_remembered = 1024;

// Messages are handled on the block's own thread, between calls to general_work, so only the
// classifier is shared with other threads.
class signal_classifier_impl : public signal_classifier, public event_sink
{
public:
    signal_classifier_impl(const classifier& start, const events::detector_settings& settings,
                           int inputs)
        : gr::block("signal_classifier", iq_inputs(inputs), gr::io_signature::make(0, 0, 0)),
          event_sink(settings, inputs), d_classifier(start.taught())
    {
        message_port_register_in(pmt::mp("enrol"));
        set_msg_handler(pmt::mp("enrol"), logging_errors(d_logger, "enrol", [this](auto& message) {
                            enrol(message);
                        }));
    }

    void set_sample_rate(double sample_rate) override { request_sample_rate(sample_rate); }

    model taught() const override { return d_classifier.settled().taught(); }

    bool stop() override
    {
        if (d_saving.valid())
            d_saving.wait();
        return true;
    }

private:
    bool publish(const events::event& found, uint64_t id, const pmt::pmt_t& description) override
    {
        std::vector<double> features = d_views.describe(found.signal);
        const verdict named = d_classifier.current().classify(features);
        if (found.is_background && !named.label)
            return false;

        if (d_recent.size() == events_remembered)
            d_recent.pop_front();
        d_recent.push_back(std::move(features));
        d_next_id = id + 1;
        const pmt::pmt_t label = named.label ? pmt::mp(*named.label) : pmt::PMT_NIL;
        message_port_pub(d_events_port,
                         pmt::dict_add(pmt::dict_add(description, pmt::mp("label"), label),
                                       pmt::mp("score"), pmt::from_double(named.score)));
        return true;
    }

    void enrol(const pmt::pmt_t& message)
    {
        if (pmt::is_pair(message) && pmt::is_uniform_vector(pmt::cdr(message))) {
            std::string label = text_at(pmt::car(message), "label");
            d_classifier.learn({ d_views.describe(read_event_pdu(message)), std::move(label), {} });
            return;
        }
        const bool saves = has(message, "save");
        if (!saves || has(message, "label")) {
            std::string label = text_at(message, "label");
            d_classifier.learn({ recent_features(message), std::move(label), {} });
        }
        if (saves)
            save(text_at(message, "save"));
    }

    static bool has(const pmt::pmt_t& message, const char* key)
    {
        return pmt::is_dict(message) && pmt::dict_has_key(message, pmt::mp(key));
    }

    static std::string text_at(const pmt::pmt_t& message, const char* key)
    {
        const pmt::pmt_t value = entry(message, key);
        require(pmt::is_symbol(value), key, " is ", value, ", but must be a symbol");
        return pmt::symbol_to_string(value);
    }

    const std::vector<double>& recent_features(const pmt::pmt_t& message) const
    {
        require(!d_recent.empty(), "there has been no event to name yet");
        if (!has(message, "id"))
            return d_recent.back();
        const uint64_t id = pmt::to_uint64(entry(message, "id")),
                       oldest = d_next_id - d_recent.size();
        require(id >= oldest && id < d_next_id, "id is ", id, ", but the recent events are ",
                oldest, " to ", d_next_id - 1);
        return d_recent[id - oldest];
    }

    /// Writes on another thread, after any earlier save, so that a slow disk costs no samples.
    void save(std::string path)
    {
        d_saving = std::async(std::launch::async, [this, path = std::move(path),
                                                   earlier = std::move(d_saving)]() mutable {
            earlier = {};
            try {
                taught().save(path);
                d_logger->info("saved the model to {}", path);
            } catch (const std::exception& error) {
                d_logger->error("the model was not saved: {}", error.what());
            }
        });
    }

    live_classifier d_classifier;
    events::viewer d_views;
    std::deque<std::vector<double>> d_recent;
    uint64_t d_next_id = 0;
    std::future<void> d_saving; ///< last, since its destructor waits for a save that uses the rest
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
