#pragma once

#include "blocks/radio_state.h"
#include "detection/detector.h"

#include <gnuradio/block.h>

#include <atomic>

namespace gr::sparsefusion {

/// What event_detector and signal_classifier share: streams and their tags go in, and each event
/// comes to publish() with the dictionary that describes it.
class event_sink : virtual public gr::block
{
public:
    void forecast(int noutput_items, gr_vector_int& required) override;
    int general_work(int noutput_items, gr_vector_int& available, gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override;

protected:
    event_sink(const events::detector_settings& settings, int inputs);

    /// Checks the count, for the signature of the block.
    static gr::io_signature::sptr iq_inputs(int inputs);

    /// Called on the block's thread. Returns whether it published the event, which used up its id.
    virtual bool publish(const events::event& found, pmt::pmt_t description) = 0;

    /// Takes effect before the next sample. Any thread may call it.
    void request_sample_rate(double sample_rate);

    const pmt::pmt_t d_events_port = pmt::mp("events");

private:
    /// A sample whose time is known.
    struct moment {
        uint64_t sample = 0;
        double seconds = 0;
    };

    struct stream {
        std::unique_ptr<events::detector> detector;
        radio_state radio;
        moment start;                ///< counted from the stream's start
        std::optional<moment> clock; ///< by the radio's clock
        std::vector<gr::tag_t> tags; ///< of this call, with their offsets counted as d_position is
        size_t next_tag = 0;
        std::vector<events::event> found;

        double rate() const { return detector->settings().sample_rate; }
        double seconds_at(uint64_t sample, const moment& known) const;
    };

    void read(const gr_vector_const_void_star& inputs, size_t count);
    size_t apply_tags(size_t port);
    void apply(const gr::tag_t& tag, size_t port);
    void change_rate(stream& input, double sample_rate);
    void finish_all();
    void publish_found();
    pmt::pmt_t describe(const events::event& found, size_t port) const;

    std::vector<stream> d_streams;
    uint64_t d_position = 0; ///< samples read; unlike nitems_read, it outlives a restart
    uint64_t d_published = 0;
    std::atomic<double> d_requested_rate{ 0 };
};

} // namespace gr::sparsefusion
