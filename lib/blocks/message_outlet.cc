#include "blocks/message_outlet.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/block_registry.h>

#include <thread>

namespace gr::sparsefusion {
namespace {

/// What may wait for one consumer: about half a second of the busiest bands.
constexpr size_t most_waiting_messages = 4096, most_waiting_bytes = 32 << 20;

bool has_ended(const gr::block& block) { return block.detail() && block.detail()->done(); }

} // namespace

message_outlet::message_outlet(gr::block& owner, gr::logger_ptr logger, const char* port,
                               bool is_live)
    : d_owner(owner), d_logger(std::move(logger)), d_port(pmt::mp(port)), d_is_live(is_live)
{
    owner.message_port_register_out(d_port);
}

bool message_outlet::is_connected() const
{
    return pmt::is_pair(d_owner.message_subscribers(d_port));
}

void message_outlet::publish(const pmt::pmt_t& message, size_t bytes,
                             const std::atomic<bool>& is_stopping)
{
    for (pmt::pmt_t rest = d_owner.message_subscribers(d_port); pmt::is_pair(rest);
         rest = pmt::cdr(rest)) {
        const pmt::pmt_t port = pmt::cdar(rest);
        const auto consumer =
            gr::cast_to_block_sptr(global_block_registry.block_lookup(pmt::caar(rest)));
        const bool is_late = is_behind(*consumer, port);
        if (is_late && !has_ended(*consumer) && !std::exchange(d_has_warned, true))
            d_logger->warn("{} cannot keep up with {}, so {}", consumer->alias(),
                           pmt::symbol_to_string(d_port),
                           d_is_live ? "it misses some" : "the stream waits for it");
        while (!d_is_live && !is_stopping && !has_ended(*consumer) && is_behind(*consumer, port))
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        if (!is_late || !(d_is_live || has_ended(*consumer)))
            consumer->post(port, message);
    }
    d_sizes.push_back(bytes);
    for (d_bytes += bytes; d_sizes.size() > most_waiting_messages ||
                           (d_sizes.size() > 1 && d_bytes > most_waiting_bytes);
         d_sizes.pop_front())
        d_bytes -= d_sizes.front();
}

bool message_outlet::is_behind(gr::block& consumer, const pmt::pmt_t& port) const
{
    // The scheduler bounds a queue that has no handler. A block cannot wait for itself.
    if (&consumer == &d_owner)
        return false;
    const auto* holder = dynamic_cast<const message_holder*>(&consumer);
    const size_t queued = consumer.empty_handled_p(port) ? 0 : consumer.nmsgs(port);
    const size_t waiting = queued + (holder ? holder->held_messages() : 0);
    return waiting > d_sizes.size();
}

} // namespace gr::sparsefusion
