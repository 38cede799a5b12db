#include <gnuradio/sparsefusion/event_log.h>

#include "blocks/event_pdu.h"
#include "blocks/support.h"
#include "scanner/log_file.h"
#include "support/require.h"

#include <gnuradio/io_signature.h>

namespace gr::sparsefusion {
namespace {

class event_log_impl : public event_log
{
public:
    explicit event_log_impl(const std::string& path)
        : gr::block("event_log", gr::io_signature::make(0, 0, 0), gr::io_signature::make(0, 0, 0)),
          d_file(path)
    {
        add_message_input(*this, d_logger, "events", [this](const auto& event) { write(event); });
    }

    /// The scheduler may end the block before it has seen the last messages.
    bool stop() override
    {
        const pmt::pmt_t port = pmt::mp("events");
        while (const pmt::pmt_t event = delete_head_nowait(port))
            dispatch_msg(port, event);
        return true;
    }

private:
    void write(const pmt::pmt_t& event)
    {
        const bool is_pdu = pmt::is_pair(event) && pmt::is_uniform_vector(pmt::cdr(event));
        const pmt::pmt_t description = is_pdu ? pmt::car(event) : event;
        require(has_entry(description, "start") || has_entry(description, "label"),
                "expected an event's dictionary or PDU");
        try {
            d_file.append(fields_in(description));
            d_is_failing = false;
        } catch (const std::system_error& error) {
            if (!std::exchange(d_is_failing, true))
                d_logger->error("events are being lost: {}", error.what());
        }
    }

    scanning::log_file d_file;
    bool d_is_failing = false;
};

} // namespace

event_log::sptr event_log::make(const std::string& path)
{
    return gnuradio::make_block_sptr<event_log_impl>(path);
}

} // namespace gr::sparsefusion
