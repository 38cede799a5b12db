#include <gnuradio/sparsefusion/somp_classifier.h>

#include "blocks/enrolment.h"
#include "blocks/support.h"
#include "blocks/view_message.h"
#include "support/require.h"

#include <gnuradio/io_signature.h>

namespace gr::sparsefusion {
namespace {

gr::io_signature::sptr view_inputs(const model& taught)
{
    std::vector<int> bytes;
    bytes.reserve(taught.view_sizes.size());
    for (const size_t size : taught.view_sizes)
        bytes.push_back(size * (taught.is_complex ? sizeof(gr_complex) : sizeof(float)));
    return gr::io_signature::makev(0, bytes.size(), bytes);
}

std::string listed_sizes(const std::vector<size_t>& sizes)
{
    std::string text;
    for (const size_t size : sizes)
        text += (text.empty() ? "" : ", ") + std::to_string(size);
    return "[" + text + "]";
}

class somp_classifier_impl : public somp_classifier
{
public:
    explicit somp_classifier_impl(const classifier& start)
        : gr::sync_block("somp_classifier", view_inputs(start.taught()),
                         gr::io_signature::make(0, 0, 0)),
          d_enrolment(start, d_logger, [this](auto& pdu) { return features_in(pdu); }),
          d_stream_size(start.taught().feature_count())
    {
        message_port_register_out(d_events_port);
        add_message_input(*this, d_logger, "views",
                          [this](const pmt::pmt_t& message) { classify_message(message); });
        add_message_input(*this, d_logger, "enrol",
                          [this](const pmt::pmt_t& message) { d_enrolment.handle(message); });
        // The scheduler may take a publisher's "done" before its last messages, and drop those.
        set_msg_handler(pmt::mp("system"), [this](const pmt::pmt_t& message) {
            for (const auto& port : { pmt::mp("views"), pmt::mp("enrol") })
                while (const pmt::pmt_t waiting = delete_head_nowait(port))
                    dispatch_msg(port, waiting);
            system_handler(message);
        });
    }

    model taught() const override { return d_enrolment.classifier().settled().taught(); }

    bool check_topology(int inputs, int) override
    {
        const int views = input_signature()->max_streams();
        require(inputs == 0 || inputs == views, "somp_classifier has ", inputs,
                " streams connected; it takes one for each of its ", views, " views, or none");
        return true;
    }

    bool stop() override
    {
        d_enrolment.wait_for_saves();
        return true;
    }

    int work(int available, gr_vector_const_void_star& inputs, gr_vector_void_star&) override
    {
        constexpr int most_per_call = 96;
        const classifier current = d_enrolment.classifier().current();
        const size_t count = std::min(available, most_per_call);
        const size_t size = d_stream_size;
        d_features.resize(count * size);
        for (size_t q = 0, first = 0; q < inputs.size(); ++q) {
            const size_t floats = input_signature()->sizeof_stream_item(q) / sizeof(float);
            for (size_t e = 0; e < count; ++e)
                copy_as_features(static_cast<const float*>(inputs[q]) + e * floats, floats,
                                 &d_features[e * size + first]);
            first += floats;
        }
        const auto verdicts = current.classify(d_features.data(), count, 1, false, size);
        for (size_t e = 0; e < count; ++e) {
            const double* features = &d_features[e * size];
            publish(verdicts[e], { features, features + size },
                    pmt::dict_add(pmt::make_dict(), d_sample_key,
                                  pmt::from_uint64(nitems_read(0) + e)));
        }
        return count;
    }

private:
    std::vector<double> features_in(const pmt::pmt_t& message) const
    {
        return read_view_message(message, d_enrolment.classifier().current().taught());
    }

    void classify_message(const pmt::pmt_t& message)
    {
        std::vector<double> features = features_in(message);
        const pmt::pmt_t entries = pmt::is_pair(message) ? pmt::car(message) : pmt::make_dict();
        require(pmt::is_dict(entries), "a PDU's metadata must be a dictionary or nil");
        const verdict named = d_enrolment.classifier().current().classify(features);
        publish(named, std::move(features), entries);
    }

    void publish(const verdict& named, std::vector<double> features, pmt::pmt_t entries)
    {
        const auto add = [&](const pmt::pmt_t& key, const pmt::pmt_t& value) {
            entries = pmt::dict_add(entries, key, value);
        };
        const std::vector<uint32_t> examples(named.support.begin(), named.support.end());
        add(d_examples_key, pmt::init_u32vector(examples.size(), examples));
        add(d_score_key, pmt::from_double(named.score));
        add(d_label_key, named.label ? pmt::mp(*named.label) : pmt::PMT_NIL);
        add(d_id_key, pmt::from_long(d_enrolment.remember(std::move(features))));
        message_port_pub(d_events_port, entries);
    }

    const pmt::pmt_t d_events_port = pmt::mp("events");
    const pmt::pmt_t d_id_key = pmt::mp("id");
    const pmt::pmt_t d_label_key = pmt::mp("label");
    const pmt::pmt_t d_score_key = pmt::mp("score");
    const pmt::pmt_t d_examples_key = pmt::mp("examples");
    const pmt::pmt_t d_sample_key = pmt::mp("sample");
    enrolment d_enrolment;
    const size_t d_stream_size; ///< of an event; a model of series may learn longer ones meanwhile
    std::vector<double> d_features;
};

} // namespace

somp_classifier::sptr somp_classifier::make(const std::string& model,
                                            const std::vector<size_t>& view_sizes,
                                            std::optional<bool> is_complex,
                                            std::optional<bool> strangers)
{
    sparsefusion::model start;
    if (model.empty()) {
        start.view_sizes = view_sizes;
        start.is_complex = is_complex.value_or(false);
        start.options.strangers = true;
    } else {
        start = sparsefusion::model::load(model);
        require(view_sizes.empty() || view_sizes == start.view_sizes, "view_sizes is ",
                listed_sizes(view_sizes), ", but the model ", model, " has ",
                listed_sizes(start.view_sizes));
        require(is_complex.value_or(start.is_complex) == start.is_complex, "the model ", model,
                start.is_complex ? " has complex views, not real" : " has real views, not complex");
    }
    start.options.strangers = strangers.value_or(start.options.strangers);
    return make(classifier(std::move(start)));
}

somp_classifier::sptr somp_classifier::make(const classifier& model)
{
    return gnuradio::make_block_sptr<somp_classifier_impl>(model);
}

} // namespace gr::sparsefusion
