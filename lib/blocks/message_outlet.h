#pragma once

#include <gnuradio/block.h>

#include <atomic>
#include <deque>

namespace gr::sparsefusion {

/// A block that takes messages at once, but keeps them until its stream has room.
class message_holder
{
public:
    /// How many it keeps. Any thread may ask.
    virtual size_t held_messages() const = 0;

protected:
    ~message_holder() = default;
};

/// An output port whose messages cannot pile up. GNU Radio's own queues have no bound, so a
/// consumer that is too slow would fill the memory.
class message_outlet
{
public:
    /// Registers the port. A consumer that has fallen behind is waited for, or else, if `is_live`,
    /// misses messages. Either is logged once.
    message_outlet(gr::block& owner, gr::logger_ptr logger, const char* port, bool is_live);

    bool is_connected() const;

    /// `bytes` is the size of its samples. Waiting ends when `is_stopping` is set.
    void publish(const pmt::pmt_t& message, size_t bytes, const std::atomic<bool>& is_stopping);

private:
    bool is_behind(gr::block& consumer, const pmt::pmt_t& port) const;

    gr::block& d_owner;
    gr::logger_ptr d_logger;
    pmt::pmt_t d_port;
    bool d_is_live;
    bool d_has_warned = false;
    std::deque<size_t> d_sizes; ///< of the latest messages, as many as a consumer may be behind
    size_t d_bytes = 0;         ///< their sum
};

} // namespace gr::sparsefusion
