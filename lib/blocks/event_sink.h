#pragma once

#include "blocks/message_outlet.h"
#include "blocks/stretch_queue.h"
#include "blocks/tagged_listener.h"
#include "scanner/leak_test.h"

#include <mutex>
#include <thread>

namespace gr::sparsefusion {

/// What the scanner, event_detector and signal_classifier share: streams and their tags go in, and
/// events come to publish().
///
/// The block's thread only copies its inputs to a queue, so a burst of work never holds up a radio.
/// A worker thread does the rest.
class event_sink : virtual public gr::block
{
public:
    bool start() override;
    bool stop() override;
    void forecast(int noutput_items, gr_vector_int& required) override;
    int general_work(int noutput_items, gr_vector_int& available, gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override;

protected:
    /// The inputs are `streams` groups of coherent channels, each with a listener of its own. With
    /// several, an event's source is its stream. `most_viewed` is as for the listener.
    event_sink(const scan_settings& settings, int streams, size_t most_viewed, bool is_live);

    /// Checks the count, for the signature of the block.
    static gr::io_signature::sptr iq_inputs(const char* name, int inputs);

    /// Called on the worker's thread. The events are dropped afterwards.
    virtual void publish(std::vector<scanning::heard_event>& heard) = 0;

    /// For publish().
    void send(message_outlet& outlet, const pmt::pmt_t& message, size_t bytes = 0)
    {
        outlet.publish(message, bytes, d_queue.is_paused());
    }

    const team& threads() { return d_streams[0].listener().threads(); }

    /// Only while the block is stopped.
    void keep_signals(bool is_wanted);

    /// These take effect before the next sample that is read. Any thread may call them.
    void request_sample_rate(double sample_rate);
    void request_frequency(double frequency);

    message_outlet d_events;

private:
    // On the block's thread.
    void read(const gr_vector_const_void_star& inputs, size_t count);
    void enqueue(const gr_vector_const_void_star& inputs, size_t first, size_t count);
    void size_queue(double sample_rate);

    // On the worker's.
    void scan(stretch& next);
    void shed();
    void publish_heard();

    const size_t d_channels; ///< per stream
    const bool d_is_live;
    stretch_queue d_queue;
    std::thread d_worker;

    std::mutex d_request_mutex;
    std::optional<double> d_requested_rate, d_requested_frequency;

    stretch d_next; ///< what is known of the stretch that is yet to be read
    bool d_warned_of_dropping = false;

    std::vector<tagged_listener> d_streams;
    std::optional<scanning::leak_test> d_leaks;
    std::vector<scanning::heard_event> d_heard;
    double d_least_snr = 0; ///< in dB, while shedding
    bool d_warned_of_shedding = false;
};

/// The settings of a block, whose frequency and pause are left open by 0.
scan_settings block_settings(double sample_rate, double frequency, double pause, double interval);

} // namespace gr::sparsefusion
