#include "blocks/event_sink.h"

#include "blocks/support.h"
#include "support/require.h"

#include <gnuradio/io_signature.h>

#include <cmath>

namespace gr::sparsefusion {

gr::io_signature::sptr event_sink::iq_inputs(int inputs)
{
    require(inputs >= 1 && inputs <= 64, "inputs is ", inputs, ", but must be from 1 to 64");
    return gr::io_signature::make(inputs, inputs, sizeof(gr_complex));
}

event_sink::event_sink(const events::detector_settings& settings, int inputs) : d_streams(inputs)
{
    for (stream& input : d_streams)
        input.detector = std::make_unique<events::detector>(settings);
    message_port_register_out(d_events_port);
}

void event_sink::request_sample_rate(double sample_rate)
{
    events::detector_settings{ sample_rate }.check();
    d_requested_rate = sample_rate;
}

void event_sink::forecast(int, gr_vector_int& required) { forecast_for_sink(*this, required); }

int event_sink::general_work(int, gr_vector_int& available, gr_vector_const_void_star& inputs,
                             gr_vector_void_star&)
{
    const double requested = d_requested_rate.exchange(0);
    if (requested > 0 && requested != d_streams.front().rate()) {
        finish_all();
        for (stream& input : d_streams)
            change_rate(input, requested);
    }

    const auto [count, is_last] = readable_by_sink(*this, available);
    read(inputs, count);
    consume_each(count);
    if (is_last)
        finish_all();
    return 0;
}

/// All streams advance together, to the next point at which any can complete an event. So the
/// events, and their order, do not depend on the scheduler.
void event_sink::read(const gr_vector_const_void_star& inputs, size_t count)
{
    for (size_t port = 0; port < d_streams.size(); ++port) {
        stream& input = d_streams[port];
        get_tags_in_window(input.tags, port, 0, count);
        for (gr::tag_t& tag : input.tags)
            tag.offset += d_position - nitems_read(port);
        input.next_tag = 0;
    }
    for (size_t done = 0; done < count;) {
        size_t step = count - done;
        for (size_t port = 0; port < d_streams.size(); ++port) {
            const size_t until_tag = apply_tags(port);
            step = std::min({ step, until_tag, d_streams[port].detector->room() });
        }
        for (size_t port = 0; port < d_streams.size(); ++port)
            d_streams[port].detector->feed(static_cast<const gr_complex*>(inputs[port]) + done,
                                           step, d_streams[port].found);
        done += step;
        d_position += step;
        publish_found();
    }
}

/// Applies the tags on the next sample, and returns the number of samples before the next tag.
size_t event_sink::apply_tags(size_t port)
{
    stream& input = d_streams[port];
    for (; input.next_tag < input.tags.size(); ++input.next_tag) {
        const gr::tag_t& tag = input.tags[input.next_tag];
        if (tag.offset > d_position)
            return tag.offset - d_position;
        apply(tag, port);
    }
    return std::numeric_limits<size_t>::max();
}

/// Decimating blocks pass rx_rate on unchanged, so its value need not be this stream's rate. Only
/// a change of it is believed, and times are counted on from each rx_time at this stream's rate.
void event_sink::apply(const gr::tag_t& tag, size_t port)
{
    stream& input = d_streams[port];
    radio_state next = input.radio;
    if (next.update(tag)) {
        input.detector->finish(input.found);
        publish_found();
    }
    if (input.radio.rate() && next.rate() != input.radio.rate()) {
        try {
            change_rate(input, input.rate() * *next.rate() / *input.radio.rate());
        } catch (const std::invalid_argument& error) {
            d_logger->warn("ignored an rx_rate tag: {}", error.what());
            return;
        }
    }
    const auto time = next.time_at(d_position, input.rate());
    if (time && pmt::eq(tag.key, pmt::mp("rx_time")))
        input.clock = moment{ d_position, *time };
    input.radio = next;
}

void event_sink::change_rate(stream& input, double sample_rate)
{
    events::detector_settings settings = input.detector->settings();
    settings.sample_rate = sample_rate;
    auto detector = std::make_unique<events::detector>(settings, d_position);
    input.start = { d_position, input.seconds_at(d_position, input.start) };
    if (input.clock)
        input.clock = moment{ d_position, input.seconds_at(d_position, *input.clock) };
    input.detector = std::move(detector);
}

void event_sink::finish_all()
{
    for (stream& input : d_streams)
        input.detector->finish(input.found);
    publish_found();
}

void event_sink::publish_found()
{
    for (size_t port = 0; port < d_streams.size(); ++port) {
        for (const events::event& found : d_streams[port].found) {
            const auto is_its_source = [&](const stream& other) {
                return &other != &d_streams[port] && other.detector->leaked(found);
            };
            if (std::none_of(d_streams.begin(), d_streams.end(), is_its_source))
                d_published += publish(found, describe(found, port));
        }
        d_streams[port].found.clear();
    }
}

double event_sink::stream::seconds_at(uint64_t sample, const moment& known) const
{
    return known.seconds + static_cast<int64_t>(sample - known.sample) / rate();
}

pmt::pmt_t event_sink::describe(const events::event& found, size_t port) const
{
    const stream& input = d_streams[port];
    pmt::pmt_t description = make_dictionary({
        { "source", pmt::from_long(port) },
        { "id", pmt::from_long(d_published) },
        { "sample", pmt::from_uint64(found.first) },
        { "start", pmt::from_double(input.seconds_at(found.first, input.start)) },
        { "duration", pmt::from_double(found.length / input.rate()) },
        { "offset", pmt::from_double(found.offset) },
        { "bandwidth", pmt::from_double(found.bandwidth) },
        { "level", pmt::from_double(10 * std::log10(found.power)) },
    });
    if (input.clock)
        description = pmt::dict_add(description, pmt::mp("time"),
                                    pmt::from_double(input.seconds_at(found.first, *input.clock)));
    if (const auto centre = input.radio.frequency())
        description = pmt::dict_add(description, pmt::mp("frequency"),
                                    pmt::from_double(*centre + found.offset));
    return description;
}

} // namespace gr::sparsefusion
