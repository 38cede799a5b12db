#include "blocks/event_sink.h"

#include "blocks/support.h"
#include "support/require.h"

#include <gnuradio/io_signature.h>

#include <cmath>

namespace gr::sparsefusion {
namespace {

/// The queue holds this many seconds, within these numbers of samples over all inputs.
constexpr double queued_seconds = 0.8, fewest_queued = 1 << 17, most_queued = 1 << 24;

/// A live block sheds once this share of its queue is taken, which is more than it takes to report
/// hundreds of signals at one moment. It passes over what is under the first of these ratios to the
/// noise, in dB, and as the queue fills goes by steps to the second.
constexpr double shedding_fill = 0.5, mildest_shedding = 10, harshest_shedding = 46;
constexpr double shedding_step = 3;

} // namespace

scan_settings block_settings(double sample_rate, double frequency, double pause, double interval)
{
    scan_settings settings;
    settings.sample_rate = sample_rate;
    settings.frequency = frequency != 0 ? std::optional(frequency) : std::nullopt;
    settings.pause = pause != 0 ? std::optional(pause) : std::nullopt;
    settings.interval = interval;
    return settings;
}

gr::io_signature::sptr event_sink::iq_inputs(const char* name, int inputs)
{
    require(inputs >= 1 && inputs <= 64, name, " is ", inputs, ", but must be from 1 to 64");
    return gr::io_signature::make(inputs, inputs, sizeof(gr_complex));
}

event_sink::event_sink(const scan_settings& settings, int streams, size_t most_viewed, bool is_live)
    : d_events(*this, d_logger, "events", is_live), d_channels(settings.channels),
      d_is_live(is_live)
{
    d_streams.reserve(streams);
    for (int stream = 0; stream < streams; ++stream)
        d_streams.emplace_back(settings, most_viewed, d_logger);
    if (streams > 1)
        d_leaks.emplace(settings.interval);
    size_queue(settings.sample_rate);
}

void event_sink::size_queue(double sample_rate)
{
    const double inputs = d_streams.size() * d_channels;
    d_queue.set_capacity(
        std::clamp(queued_seconds * sample_rate * inputs, fewest_queued, most_queued) / inputs);
}

void event_sink::keep_signals(bool is_wanted)
{
    for (tagged_listener& stream : d_streams)
        stream.listener().keep_signals(is_wanted);
}

void event_sink::request_sample_rate(double sample_rate)
{
    events::finder_settings wanted;
    wanted.sample_rate = sample_rate;
    wanted.check();
    const std::lock_guard lock(d_request_mutex);
    d_requested_rate = sample_rate;
    size_queue(sample_rate);
}

void event_sink::request_frequency(double frequency)
{
    require(std::isfinite(frequency), "frequency must be finite");
    const std::lock_guard lock(d_request_mutex);
    d_requested_frequency = frequency;
}

bool event_sink::start()
{
    d_queue.pause(false);
    d_worker = std::thread([this] {
        while (auto next = d_queue.next()) {
            try {
                scan(*next);
            } catch (const std::exception& error) {
                d_logger->error("part of the stream was not scanned: {}", error.what());
            }
        }
    });
    return true;
}

bool event_sink::stop()
{
    d_queue.pause(true);
    if (d_worker.joinable())
        d_worker.join();
    return true;
}

void event_sink::forecast(int, gr_vector_int& required) { forecast_for_sink(*this, required); }

int event_sink::general_work(int, gr_vector_int& available, gr_vector_const_void_star& inputs,
                             gr_vector_void_star&)
{
    if (!d_is_live)
        d_queue.wait_for_room();
    const auto [count, is_last] = readable_by_sink(*this, available);
    read(inputs, count);
    consume_each(count);
    if (is_last) {
        d_next.ends_stream = true;
        d_queue.push(std::exchange(d_next, {}));
        d_queue.wait_until_done();
    }
    return 0;
}

/// Cuts the inputs into stretches at the radio's tags. Coherent channels go by their first's.
void event_sink::read(const gr_vector_const_void_star& inputs, size_t count)
{
    {
        const std::lock_guard lock(d_request_mutex);
        if (d_requested_rate)
            d_next.sample_rate = std::exchange(d_requested_rate, {});
        if (d_requested_frequency)
            d_next.frequency = std::exchange(d_requested_frequency, {});
    }
    std::multimap<size_t, std::pair<size_t, gr::tag_t>> by_place;
    std::vector<gr::tag_t> tags;
    for (size_t stream = 0; stream < d_streams.size(); ++stream) {
        const size_t port = stream * d_channels;
        get_tags_in_window(tags, port, 0, count);
        for (const gr::tag_t& tag : tags)
            if (tagged_listener::is_radios(tag))
                by_place.emplace(tag.offset - nitems_read(port), std::pair(stream, tag));
    }
    size_t done = 0;
    for (const auto& [place, tag] : by_place) {
        enqueue(inputs, done, place - done);
        done = place;
        if (d_next.dropped > 0)
            d_queue.push(std::exchange(d_next, {}));
        d_next.tags.push_back(tag);
    }
    enqueue(inputs, done, count - done);
}

void event_sink::enqueue(const gr_vector_const_void_star& inputs, size_t first, size_t count)
{
    if (count == 0)
        return;
    if (d_is_live && d_queue.fill() >= 1) {
        if (!std::exchange(d_warned_of_dropping, true))
            d_logger->warn("cannot keep up even with the strongest signals, so parts of the stream "
                           "are left out; lower the sample rate");
        d_next.dropped += count;
        return;
    }
    for (const void* input : inputs) {
        const gr_complex* samples = static_cast<const gr_complex*>(input) + first;
        d_next.samples.emplace_back(samples, samples + count);
    }
    d_queue.push(std::exchange(d_next, {}));
}

/// All streams advance together, to the next point at which any can end an event. So the events,
/// and their order, do not depend on the scheduler.
void event_sink::scan(stretch& next)
{
    for (tagged_listener& stream : d_streams) {
        if (next.sample_rate)
            stream.listener().set_sample_rate(*next.sample_rate);
        if (next.frequency)
            stream.set_frequency(*next.frequency);
    }
    for (const auto& [stream, tag] : next.tags)
        d_streams[stream].apply(tag);
    for (tagged_listener& stream : d_streams)
        stream.listener().skip(next.dropped);
    publish_heard();
    if (d_is_live)
        shed();

    const size_t length = next.length();
    std::vector<const gr_complex*> rows(next.samples.size());
    std::transform(next.samples.begin(), next.samples.end(), rows.begin(),
                   [](const auto& samples) { return samples.data(); });
    if (d_leaks && length > 0) // which keeps the samples where they are
        d_leaks->remember(d_streams[0].listener(), std::move(next.samples));
    for (size_t done = 0, step = 0; done < length; done += step) {
        step = length - done;
        for (size_t stream = 0; d_leaks && stream < d_streams.size(); ++stream)
            step = std::min(step, d_streams[stream].listener().room());
        for (size_t stream = 0; stream < d_streams.size(); ++stream)
            d_streams[stream].feed(&rows[stream * d_channels], step);
        for (const gr_complex*& row : rows)
            row += step;
        publish_heard();
    }
    for (tagged_listener& stream : d_streams) {
        if (next.ends_stream)
            stream.listener().finish();
        else if (d_queue.is_empty()) // so that no verdict waits for more samples
            stream.listener().catch_up();
    }
    publish_heard();
}

void event_sink::shed()
{
    const double excess = std::min((d_queue.fill() - shedding_fill) / (1 - shedding_fill), 1.0);
    const double steps =
        std::floor(excess * (harshest_shedding - mildest_shedding) / shedding_step);
    const double least_snr = excess > 0 ? mildest_shedding + steps * shedding_step : 0;
    if (std::exchange(d_least_snr, least_snr) == least_snr)
        return;
    if (!std::exchange(d_warned_of_shedding, true))
        d_logger->warn("cannot keep up, so the weakest signals are left out while that lasts");
    for (tagged_listener& stream : d_streams)
        stream.listener().shed_below(least_snr > 0 ? std::pow(10, least_snr / 10) : 0);
}

void event_sink::publish_heard()
{
    d_heard.clear();
    for (size_t stream = 0; stream < d_streams.size(); ++stream) {
        for (scanning::heard_event& heard :
             std::exchange(d_streams[stream].listener().heard(), {})) {
            if (d_leaks)
                heard.event.source = stream;
            if (!d_leaks || !d_leaks->is_leak(heard.event))
                d_heard.push_back(std::move(heard));
        }
    }
    if (!d_heard.empty())
        publish(d_heard);
}

} // namespace gr::sparsefusion
