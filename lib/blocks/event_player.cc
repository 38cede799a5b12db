#include <gnuradio/sparsefusion/event_player.h>

#include "blocks/event_pdu.h"
#include "blocks/message_outlet.h"
#include "blocks/support.h"
#include "support/require.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/sparsefusion/replayer.h>

#include <mutex>

namespace gr::sparsefusion {
namespace {

/// Samples of the events that wait their turn. A scanner holds back long before; this bounds
/// others.
constexpr size_t most_held_samples = 1 << 25;

/// Which events are played.
struct event_choice {
    std::string label;
    int64_t source = -1;

    bool takes(const pmt::pmt_t& metadata) const
    {
        const auto value = [&](const char* key) {
            return pmt::dict_ref(metadata, pmt::mp(key), pmt::PMT_NIL);
        };
        const pmt::pmt_t named = value("label"), numbered = value("source");
        return (label.empty() ||
                label == (pmt::is_symbol(named) ? pmt::symbol_to_string(named) : "unknown")) &&
               (source < 0 || (!pmt::is_null(numbered) &&
                               pmt::to_uint64(numbered) == static_cast<uint64_t>(source)));
    }
};

class event_player_impl : public event_player, public message_holder
{
public:
    event_player_impl(double sample_rate, event_choice choice)
        : gr::block("event_player", gr::io_signature::make(0, 0, 0),
                    gr::io_signature::make(1, 1, sizeof(gr_complex))),
          d_replayer(sample_rate), d_choice(std::move(choice))
    {
        add_message_input(*this, d_logger, "signals", [this](const auto& pdu) { hold(pdu); });
        add_message_input(*this, d_logger, "select", [this](const auto& wish) { select(wish); });
    }

    void set_label(const std::string& label) override
    {
        const std::lock_guard lock(d_choice_mutex);
        d_choice.label = label;
    }

    void set_source(int64_t source) override
    {
        const std::lock_guard lock(d_choice_mutex);
        d_choice.source = source;
    }

    size_t held_messages() const override { return d_held_count; }

    int general_work(int room, gr_vector_int&, gr_vector_const_void_star&,
                     gr_vector_void_star& outputs) override
    {
        int written = 0;
        while (written < room && (d_played < d_playing.size() || play_next())) {
            const size_t count = std::min<size_t>(room - written, d_playing.size() - d_played);
            std::copy_n(&d_playing[d_played], count,
                        static_cast<gr_complex*>(outputs[0]) + written);
            d_played += count;
            written += count;
        }
        return written;
    }

private:
    void select(const pmt::pmt_t& wish)
    {
        require(pmt::is_dict(wish), "expected a dictionary, with a label, a source or neither");
        event_choice choice;
        if (has_entry(wish, "label"))
            choice.label = pmt::symbol_to_string(entry(wish, "label"));
        if (has_entry(wish, "source"))
            choice.source = pmt::to_long(entry(wish, "source"));
        const std::lock_guard lock(d_choice_mutex);
        d_choice = std::move(choice);
    }

    bool is_chosen(const pmt::pmt_t& pdu)
    {
        const std::lock_guard lock(d_choice_mutex);
        return !pmt::is_pair(pdu) || d_choice.takes(pmt::car(pdu));
    }

    void hold(const pmt::pmt_t& pdu)
    {
        if (!is_chosen(pdu))
            return;
        if (d_held_samples > most_held_samples) {
            if (!std::exchange(d_warned_of_backlog, true))
                d_logger->warn("events come faster than they are played, so some are left out");
            return;
        }
        d_held.push_back(read_event_pdu(pdu));
        d_held_samples += d_held.back().signal.values.size();
        ++d_held_count;
    }

    /// Returns whether there are samples to play.
    bool play_next()
    {
        d_playing.clear();
        d_played = 0;
        // The scheduler may see that the scanner has ended before it sees the last messages.
        while (const pmt::pmt_t pdu = finished() ? delete_head_nowait(d_signals_port) : nullptr)
            dispatch_msg(d_signals_port, pdu);
        for (; d_playing.empty() && !d_held.empty(); d_held.pop_front(), --d_held_count) {
            d_held_samples -= d_held.front().signal.values.size();
            try {
                d_playing = d_replayer.play(d_held.front());
            } catch (const std::invalid_argument& error) {
                d_logger->warn("ignored a message on signals: {}", error.what());
            }
        }
        if (d_replayer.narrowed() > 0 && !std::exchange(d_warned_of_width, true))
            d_logger->warn(
                "some events are wider than the sample rate, and lose part of their band");
        if (d_playing.empty() && finished())
            d_playing = d_replayer.finish();
        return !d_playing.empty();
    }

    const pmt::pmt_t d_signals_port = pmt::mp("signals");
    replayer d_replayer;
    std::mutex d_choice_mutex;
    event_choice d_choice;
    std::deque<scan_event> d_held;
    std::atomic<size_t> d_held_count{ 0 };
    size_t d_held_samples = 0;
    std::vector<gr_complex> d_playing;
    size_t d_played = 0;
    bool d_warned_of_backlog = false;
    bool d_warned_of_width = false;
};

} // namespace

event_player::sptr event_player::make(double sample_rate, const std::string& label, int64_t source)
{
    return gnuradio::make_block_sptr<event_player_impl>(sample_rate, event_choice{ label, source });
}

} // namespace gr::sparsefusion
