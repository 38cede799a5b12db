#include "blocks/matrix_messages.h"
#include "blocks/support.h"
#include "blocks/tag_relay.h"
#include "separation/stream/stream_separator.h"
#include "support/require.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/sparsefusion/separator.h>

#include <atomic>

namespace gr::sparsefusion {
namespace {

template <class T>
class separator_block final : public separator<T>
{
public:
    separator_block(std::unique_ptr<stream_separator<T>> core, int inputs, int outputs)
        : gr::block(is_complex<T> ? "separator_cc" : "separator_ff",
                    gr::io_signature::make(inputs, inputs, sizeof(T)),
                    gr::io_signature::make(outputs, outputs, sizeof(T))),
          d_core(std::move(core)), d_tags(inputs), d_inputs(inputs), d_outputs(outputs)
    {
        this->set_tag_propagation_policy(gr::block::TPP_DONT);
        ask_for_long_buffers(*this);
        this->message_port_register_out(d_mixing_port);
        add_message_input(*this, this->d_logger, "command",
                          [this](const pmt::pmt_t& message) { obey(message); });
    }

    void set_frozen(bool frozen) override { d_frozen = frozen; }
    bool frozen() const override { return d_frozen; }
    void reset() override { d_reset_requested = true; }

    bool stop() override
    {
        ask_for_long_buffers(*this);
        return true;
    }

    // Asking for input while samples wait inside would let the scheduler end the block with them.
    void forecast(int /*wanted*/, gr_vector_int& needed) override
    {
        const bool can_go_on = d_core->has_output() || (!d_core->empty() && an_input_has_ended());
        std::fill(needed.begin(), needed.end(), can_go_on ? 0 : 1);
    }

    int general_work(int room, gr_vector_int& available, gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override
    {
        const int unread = *std::min_element(available.begin(), available.end());
        if (unread == 0 && an_input_has_ended())
            d_core->cut();
        d_core->set_frozen(d_frozen);
        if (d_reset_requested.exchange(false))
            d_core->reset();
        for (size_t i = 0; i < inputs.size(); ++i) {
            this->get_tags_in_window(d_found_tags, i, 0, unread);
            d_tags.arrived(i, d_found_tags, this->nitems_read(i));
        }

        int consumed = 0, produced = 0;
        for (int before = -1; consumed + produced > before;) {
            before = consumed + produced;
            produced += give(outputs, produced, room - produced);
            consumed += take(inputs, consumed, unread - consumed);
        }
        d_tags.forget_unread();
        this->consume_each(consumed);
        return produced;
    }

private:
    bool an_input_has_ended() const
    {
        for (size_t i = 0; i < d_inputs.size(); ++i)
            if (input_has_ended(*this, i))
                return true;
        return false;
    }

    int take(const gr_vector_const_void_star& inputs, int from, int length)
    {
        if (length == 0)
            return 0;
        if (d_tags.breaks_at_next_sample())
            d_core->cut();
        for (size_t i = 0; i < inputs.size(); ++i)
            d_inputs[i] = static_cast<const T*>(inputs[i]) + from;
        const int taken = d_core->write(d_inputs.data(), d_tags.clear_run(length));
        d_tags.went_in(taken);
        return taken;
    }

    int give(const gr_vector_void_star& outputs, int from, int length)
    {
        if (d_core->solve())
            announce_estimate();
        for (size_t i = 0; i < outputs.size(); ++i)
            d_outputs[i] = static_cast<T*>(outputs[i]) + from;
        const int given = d_core->read(d_outputs.data(), length);
        d_tags.came_out(given, [&](gr::tag_t tag, uint64_t index) {
            for (size_t i = 0; i < outputs.size(); ++i) {
                tag.offset = this->nitems_written(i) + from + index;
                this->add_item_tag(i, tag);
            }
        });
        return given;
    }

    void announce_estimate()
    {
        if (d_core->channels_are_incoherent() && !std::exchange(d_warned, true))
            this->d_logger->warn(
                "the channels are not coherent: each has a strong signal that matches no "
                "other. Separation needs receivers that share a clock and a local oscillator");
        if (pmt::is_null(this->message_subscribers(d_mixing_port)))
            return;
        const auto& estimate = d_core->estimate();
        const auto& delays = d_core->delays();
        this->message_port_pub(
            d_mixing_port,
            make_dictionary({ { "sample", pmt::from_uint64(d_tags.samples_out()) },
                              { "sources", pmt::from_long(estimate.live_ports.size()) },
                              { "ports", pmt::init_s32vector(estimate.live_ports.size(),
                                                             estimate.live_ports.data()) },
                              { "mixing", to_message(estimate.mixing) },
                              { "unmixing", to_message(estimate.unmixing) },
                              { "delays", pmt::init_f64vector(delays.size(), delays) } }));
    }

    void obey(const pmt::pmt_t& message)
    {
        if (pmt::is_symbol(message))
            return obey(message, pmt::PMT_T);
        require(pmt::is_pair(message), "expected a symbol, a pair or a dictionary");
        if (pmt::is_symbol(pmt::car(message)))
            return obey(pmt::car(message), pmt::cdr(message));
        for (pmt::pmt_t rest = message; !pmt::is_null(rest); rest = pmt::cdr(rest))
            obey(pmt::caar(rest), pmt::cdar(rest));
    }

    void obey(const pmt::pmt_t& key, const pmt::pmt_t& value)
    {
        const std::string command = pmt::symbol_to_string(key);
        require(command == "freeze" || command == "unfreeze" || command == "reset",
                "the command is '", command, "', but must be 'freeze', 'unfreeze' or 'reset'");
        require(pmt::is_bool(value) || pmt::is_integer(value), "the value of '", command,
                "' must be true or false");
        const bool on = pmt::is_bool(value) ? pmt::to_bool(value) : pmt::to_long(value) != 0;
        if (command != "reset")
            set_frozen(on == (command == "freeze"));
        else if (on)
            reset();
    }

    const pmt::pmt_t d_mixing_port = pmt::mp("mixing");
    std::unique_ptr<stream_separator<T>> d_core;
    tag_relay d_tags;
    std::vector<gr::tag_t> d_found_tags;
    std::vector<const T*> d_inputs;
    std::vector<T*> d_outputs;
    std::atomic<bool> d_frozen = false, d_reset_requested = false;
    bool d_warned = false;
};

} // namespace

template <class T>
typename separator<T>::sptr separator<T>::make(int channels, int sources, const std::string& method,
                                               int window, bool align)
{
    auto core = std::make_unique<stream_separator<T>>(channels, sources, parse_method(method),
                                                      window, align);
    return gnuradio::make_block_sptr<separator_block<T>>(std::move(core), channels,
                                                         sources > 0 ? sources : channels);
}

template class separator<float>;
template class separator<gr_complex>;

} // namespace gr::sparsefusion
