#include "emitters/finder.h"

#include "detection/detector.h"
#include "support/require.h"

namespace gr::sparsefusion::events {
namespace {

detector_settings for_detector(const finder_settings& settings)
{
    return { settings.sample_rate, settings.pause.value_or(std::min(0.06, settings.interval)),
             settings.interval };
}

} // namespace

void finder_settings::check() const
{
    require(channels >= 1 && channels <= 64, "channels is ", channels,
            ", but must be from 1 to 64");
    for_detector(*this).check();
}

/// Listens to channel 0 alone.
struct finder::state {
    finder_settings settings;
    detector listening;
    std::vector<event> heard;

    void hand_over(std::vector<transmission>& found)
    {
        for (event& next : heard) {
            transmission& result = found.emplace_back();
            result.first = next.first;
            result.length = next.length;
            result.offset = next.offset;
            result.bandwidth = next.bandwidth;
            result.power = next.power;
            result.snr = next.power / next.signal.noise * next.signal.passband / next.bandwidth;
            result.response.resize(settings.channels);
            result.response[0] = 1;
            if (settings.keep_signals)
                result.signal = next.signal;
            result.viewed = std::move(next.signal);
            result.viewed.values.resize(
                std::min(result.viewed.values.size(), settings.most_viewed));
        }
        heard.clear();
    }
};

finder::finder(const finder_settings& settings, uint64_t position)
    : d_state(new state{ settings, detector(for_detector(settings), position), {} })
{
    settings.check();
}

finder::~finder() = default;

const finder_settings& finder::settings() const { return d_state->settings; }

size_t finder::room() const { return d_state->listening.room(); }

void finder::feed(const sample* const* channels, size_t count, std::vector<transmission>& found)
{
    d_state->listening.feed(channels[0], count, d_state->heard);
    d_state->hand_over(found);
}

void finder::finish(std::vector<transmission>& found)
{
    d_state->listening.finish(d_state->heard);
    d_state->hand_over(found);
}

void finder::shed_below(double) {}

uint64_t finder::passed_over() const { return 0; }

} // namespace gr::sparsefusion::events
