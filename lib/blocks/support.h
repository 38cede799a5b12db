#pragma once

#include <gnuradio/block.h>
#include <pmt/pmt.h>

#include <exception>
#include <string>

// What the blocks share in dealing with the scheduler and with messages.
namespace gr::sparsefusion {

/// Whether nothing will arrive on `input` beyond the `unread` items that it holds. Upstream may
/// finish between two looks, so both facts are read under the buffer's lock.
bool input_has_ended(const gr::block& block, int input, int unread = 0);

/// The scheduler ends a block without stream outputs as soon as an input runs dry. Such a block
/// learns of the end by leaving one item unread until then, with these two in forecast and work.
void forecast_for_sink(const gr::block& block, gr_vector_int& needed);

struct readable_items {
    int count;    ///< on every input
    bool is_last; ///< whether work will not be called again
};
readable_items readable_by_sink(const gr::block& block, const gr_vector_int& available);

/// With the scheduler's default buffers, waking the threads costs several times the work of a
/// fast block. For general blocks that carry their tags themselves; call it when constructed and
/// when stopped.
void ask_for_long_buffers(gr::block& block);

/// Gives a block an input port. A message for which `handle` throws is logged and ignored.
template <class Handler>
void add_message_input(gr::block& block, gr::logger_ptr logger, const char* port, Handler handle)
{
    const pmt::pmt_t name = pmt::mp(port);
    block.message_port_register_in(name);
    block.set_msg_handler(name, [logger = std::move(logger), name, handle](const auto& message) {
        try {
            handle(message);
        } catch (const std::exception& error) {
            logger->warn("ignored a message on {}: {}", pmt::symbol_to_string(name), error.what());
        }
    });
}

/// Whether `message` is a dictionary with the entry `key`.
bool has_entry(const pmt::pmt_t& message, const char* key);

/// The entry `key` of a dictionary. Throws std::invalid_argument if there is none.
pmt::pmt_t entry(const pmt::pmt_t& dictionary, const char* key);

/// A dictionary with symbols as its keys.
pmt::pmt_t make_dictionary(std::initializer_list<std::pair<const char*, pmt::pmt_t>> entries);

} // namespace gr::sparsefusion
