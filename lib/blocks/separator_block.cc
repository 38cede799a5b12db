#include "blocks/mixing_message.h"
#include "blocks/support.h"
#include "blocks/tag_relay.h"
#include "separation/stream/stream_separator.h"
#include "support/names.h"
#include "support/require.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/io_signature.h>
#include <gnuradio/sparsefusion/canceller.h>
#include <gnuradio/sparsefusion/separator.h>

#include <atomic>
#include <mutex>
#include <set>

namespace gr::sparsefusion {
namespace {

/// The antennas' geometry, and the frequency for bearings: 0 takes it from the tags.
struct direction_finding {
    antenna_array array;
    double frequency;
};

/// A stream_separator as a block. Interface is separator or canceller.
template <template <class> class Interface, class T>
class separator_block final : public Interface<T>
{
public:
    separator_block(const std::string& name, std::unique_ptr<stream_separator<T>> core,
                    std::optional<direction_finding> bearings = {})
        : gr::block(name + (is_complex<T> ? "_cc" : "_ff"), streams(core->settings().channels),
                    streams(core->settings().outputs())),
          d_core(std::move(core)), d_bearings(std::move(bearings)),
          d_tags(d_core->settings().channels), d_inputs(d_core->settings().channels),
          d_outputs(d_core->settings().outputs())
    {
        this->set_tag_propagation_policy(gr::block::TPP_DONT);
        ask_for_long_buffers(*this);
        this->message_port_register_out(d_mixing_port);
        add_message_input(*this, this->d_logger, "command",
                          [this](const pmt::pmt_t& message) { obey(message); });
    }

    void set_frozen(bool frozen) override { d_frozen = frozen; }
    bool frozen() const override { return d_frozen; }
    void reset() override { request_start({}); }

    void start_from(const matrix<wide<T>>& unmixing, const matrix<wide<T>>& mixing,
                    const column<wide<T>>& mean, const std::vector<double>& delays) override
    {
        given_estimate<T> given{ unmixing, mixing, {}, delays };
        require(mean.size() == 0 || mean.size() == unmixing.cols(), "mean has ", mean.size(),
                " entries, but unmixing has ", unmixing.cols(), " columns");
        if (mean.size() > 0)
            given.offsets = -unmixing.lazyProduct(mean);
        d_core->check(given);
        request_start(given);
    }

    bool stop() override
    {
        ask_for_long_buffers(*this);
        return true;
    }

    bool start() override
    {
        // Input may wait for a whole window only where that leaves its writer half the buffer.
        d_may_wait = true;
        for (size_t i = 0; i < d_inputs.size(); ++i)
            d_may_wait &= 2 * d_core->settings().window <=
                          this->detail()->input(i)->max_possible_items_available();
        return true;
    }

    // Asking for input while samples wait inside would let the scheduler end the block with them.
    // It asks for less and less output before it gives up, so the inputs are only locked at 1.
    void forecast(int wanted, gr_vector_int& needed) override
    {
        int count = d_core->has_output() ? 0 : samples_awaited();
        if (count > 0 && wanted == 1 && an_input_has_ended(count - 1))
            count = !d_core->is_between_streams() && an_input_has_ended() ? 0 : 1;
        std::fill(needed.begin(), needed.end(), count);
    }

    int general_work(int room, gr_vector_int& available, gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override
    {
        const int unread = *std::min_element(available.begin(), available.end());
        if (unread == 0 && an_input_has_ended())
            d_core->cut();
        d_core->set_frozen(d_frozen);
        if (const std::lock_guard lock(d_start_mutex); d_start)
            d_core->start_from(*std::exchange(d_start, std::nullopt));
        for (size_t i = 0; i < inputs.size(); ++i) {
            this->get_tags_in_window(d_found_tags, i, 0, unread);
            d_tags.arrived(i, d_found_tags, this->nitems_read(i));
        }

        int consumed = 0, produced = 0;
        for (int before = -1; consumed + produced > before;) {
            before = consumed + produced;
            produced += give(outputs, produced, room - produced);
            if (consumed == unread)
                continue;
            if (d_tags.breaks_at_next_sample())
                d_core->cut();
            const int left = unread - consumed, awaited = samples_awaited();
            if (left < awaited && !an_input_has_ended(consumed + awaited - 1))
                continue;
            for (size_t i = 0; i < inputs.size(); ++i)
                d_inputs[i] = static_cast<const T*>(inputs[i]) + consumed;
            const int run = d_tags.clear_run(left);
            const int passed = d_core->pass(d_inputs.data(), run, outputs_from(outputs, produced),
                                            room - produced);
            const int taken = passed > 0 ? passed : d_core->write(d_inputs.data(), run);
            d_tags.went_in(taken);
            relay_tags(produced, passed);
            consumed += taken;
            produced += passed;
        }
        d_tags.forget_unread();
        this->consume_each(consumed);
        return produced;
    }

private:
    static gr::io_signature::sptr streams(int count)
    {
        return gr::io_signature::make(count, count, sizeof(T));
    }

    void request_start(const given_estimate<T>& given)
    {
        const std::lock_guard lock(d_start_mutex);
        d_start = given;
    }

    bool an_input_has_ended(int unread = 0) const
    {
        for (size_t i = 0; i < d_inputs.size(); ++i)
            if (input_has_ended(*this, i, unread))
                return true;
        return false;
    }

    /// A steady window is left in the scheduler's buffers until it is whole, to be passed from
    /// there.
    int samples_awaited() const
    {
        return d_may_wait && !d_frozen && d_core->may_pass() ? d_core->settings().window : 1;
    }

    T* const* outputs_from(const gr_vector_void_star& outputs, int first)
    {
        for (size_t i = 0; i < outputs.size(); ++i)
            d_outputs[i] = static_cast<T*>(outputs[i]) + first;
        return d_outputs.data();
    }

    void relay_tags(int first, int length)
    {
        d_tags.came_out(length, [&](gr::tag_t tag, uint64_t index) {
            for (size_t i = 0; i < d_outputs.size(); ++i) {
                tag.offset = this->nitems_written(i) + first + index;
                this->add_item_tag(i, tag);
            }
        });
    }

    int give(const gr_vector_void_star& outputs, int first, int length)
    {
        if (d_core->solve())
            announce_estimate();
        const int given = d_core->read(outputs_from(outputs, first), length);
        relay_tags(first, given);
        for (const auto& [index, port, starts] : d_core->edges())
            this->add_item_tag(port, this->nitems_written(port) + first + index, d_burst_key,
                               pmt::from_bool(starts), this->alias_pmt());
        return given;
    }

    void warn_once(const std::string& warning)
    {
        if (d_warned.insert(warning).second)
            this->d_logger->warn("{}", warning);
    }

    void announce_estimate()
    {
        if (!d_core->filters() && d_core->report().incoherent)
            warn_once(
                "the channels are not coherent: each has a strong signal that matches no "
                "other. Separation needs receivers that share a clock and a local oscillator");
        if (!d_core->filters() && d_core->report().overloaded)
            warn_once("there are more sources than channels, so the outputs are still mixtures. "
                      "Filter the band down to fewer signals, or add antennas");
        if (pmt::is_null(this->message_subscribers(d_mixing_port)))
            return;
        const pmt::pmt_t message = mixing_message(*d_core, d_tags.samples_out());
        this->message_port_pub(d_mixing_port, d_bearings ? located(message) : message);
    }

    pmt::pmt_t located(const pmt::pmt_t& message)
    {
        const auto& [array, given] = *d_bearings;
        const double frequency = given > 0 ? given : d_tags.frequency().value_or(0);
        if (!(frequency > 0)) {
            warn_once("there are no bearings without a frequency: set it, or send rx_freq tags");
            return message;
        }
        if (frequency != std::exchange(d_checked_frequency, frequency) && !d_ambiguous)
            if (const auto ambiguity = array.ambiguity(frequency)) {
                warn_once(*ambiguity);
                d_ambiguous = true;
            }
        return with_bearings(message, array, frequency);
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
        if (command == "start") {
            const given_estimate<T> given = estimate_in<T>(value);
            d_core->check(given);
            return request_start(given);
        }
        require(command == "freeze" || command == "unfreeze" || command == "reset",
                "the command is '", command,
                "', but must be 'freeze', 'unfreeze', 'reset' or 'start'");
        require(pmt::is_bool(value) || pmt::is_integer(value), "the value of '", command,
                "' must be true or false");
        const bool on = pmt::is_bool(value) ? pmt::to_bool(value) : pmt::to_long(value) != 0;
        if (command != "reset")
            set_frozen(on == (command == "freeze"));
        else if (on)
            reset();
    }

    const pmt::pmt_t d_mixing_port = pmt::mp("mixing"), d_burst_key = pmt::mp("burst");
    std::unique_ptr<stream_separator<T>> d_core;
    std::optional<direction_finding> d_bearings;
    double d_checked_frequency = 0;
    bool d_ambiguous = false;
    bool d_may_wait = false;
    tag_relay d_tags;
    std::vector<gr::tag_t> d_found_tags;
    std::vector<const T*> d_inputs;
    std::vector<T*> d_outputs;
    std::atomic<bool> d_frozen = false;
    std::mutex d_start_mutex;
    std::optional<given_estimate<T>> d_start;
    std::set<std::string> d_warned;
};

} // namespace

template <class T>
typename separator<T>::sptr separator<T>::make(int channels, int sources, const std::string& method,
                                               int window, bool align, int taps, bool causal,
                                               const std::string& idle, bool burst_tags,
                                               const std::string& array, double frequency)
{
    const bool noise = parse_name<bool, 2>("idle", idle, { "zeros", "noise" });
    auto core = std::make_unique<stream_separator<T>>(stream_settings{
        channels, sources, parse_method(method), window, align, taps, causal, noise, burst_tags });
    require(frequency >= 0 && std::isfinite(frequency), "frequency is ", frequency,
            ", but must be positive, or 0 to take it from rx_freq tags");
    require(is_complex<T> || array.empty(), "array is '", array,
            "', but bearings need complex samples");
    std::optional<direction_finding> bearings;
    if (!array.empty())
        bearings = { antenna_array::parse(array, channels), frequency };
    return gnuradio::make_block_sptr<separator_block<separator, T>>("separator", std::move(core),
                                                                    bearings);
}

template <class T>
typename canceller<T>::sptr canceller<T>::make(int channels, int sources, const std::string& method,
                                               int window, bool align, int taps, bool causal,
                                               const std::vector<int>& ports)
{
    stream_settings settings{
        channels, sources, parse_method(method), window, align, taps, causal
    };
    settings.cancelled = ports;
    return gnuradio::make_block_sptr<separator_block<canceller, T>>(
        "canceller", std::make_unique<stream_separator<T>>(settings));
}

template class canceller<float>;
template class canceller<gr_complex>;
template class separator<float>;
template class separator<gr_complex>;

} // namespace gr::sparsefusion
