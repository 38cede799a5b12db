#include "emitters/finder.h"

#include "detection/noise_floor.h"
#include "emitters/cutout.h"
#include "emitters/reparting.h"
#include "emitters/roster.h"
#include "emitters/search.h"
#include "support/require.h"
#include "support/threads.h"

#include <utility>

namespace gr::sparsefusion::events {
namespace {

/// An interval has at most so many samples of a channel, and of all. That bounds the memory.
constexpr int64_t longest_interval = 1 << 24, largest_interval = 1 << 25;

/// Hops that a block shares with its neighbour, on either side of its fresh samples.
constexpr int64_t margin_hops = 3;

/// Fewer frames than this cannot tell a signal from the noise.
constexpr int64_t least_frames = 4;

/// Bins of about 1 kHz; finer at low rates, and coarser where a frame would leave the cache.
int bins_for(double sample_rate)
{
    return 1 << std::clamp<int>(std::lround(std::log2(sample_rate / 1e3)), 7, 14);
}

/// Some 30 ms, or as near as slow streams allow.
int64_t frames_per_block(double sample_rate)
{
    return bins_for(sample_rate) / 2.0 / sample_rate > 0.8e-3 ? 32 : 64;
}

int64_t interval_for(const finder_settings& settings)
{
    return std::clamp<int64_t>(std::llround(settings.interval * settings.sample_rate),
                               16 * bins_for(settings.sample_rate),
                               std::min(longest_interval, largest_interval / settings.channels));
}

pause_rule pause_for(const finder_settings& settings)
{
    const double longest = interval_for(settings) / settings.sample_rate;
    return { settings.sample_rate, settings.sample_rate / bins_for(settings.sample_rate),
             settings.pause ? std::optional(std::min(*settings.pause, longest)) : std::nullopt,
             longest };
}

spectrogram past_for(const finder_settings& settings)
{
    const int bins = bins_for(settings.sample_rate);
    const int64_t frames = frames_per_block(settings.sample_rate);
    const int64_t longest = tracker::longest_track(interval_for(settings)) + pause_for(settings)(1);
    return { settings.channels, bins, longest / (bins / 2) + 2 * frames, 2 * frames };
}

const finder_settings& checked(const finder_settings& settings)
{
    settings.check();
    return settings;
}

} // namespace

void finder_settings::check() const
{
    require(sample_rate > 0 && sample_rate <= 1e10, "sample_rate is ", sample_rate,
            ", but must be above 0 and at most 1e10 Hz");
    require(channels >= 1 && channels <= 64, "channels is ", channels,
            ", but must be from 1 to 64");
    require(interval > 0 && interval <= 60, "interval is ", interval,
            ", but must be above 0 and at most 60 seconds");
    require(!pause || (*pause > 0 && *pause <= interval), "pause is ", pause.value_or(0),
            ", but must be above 0 and at most the interval, ", interval, " seconds");
}

struct finder::state {
    finder_settings settings;
    uint64_t origin; ///< the number of the spectrogram's first sample
    spectrogram past;
    block now;
    noise_floor floor;
    roster emitters;
    resolver columns{ emitters };
    tracker tracks;
    shedding shed;

    state(const finder_settings& settings, uint64_t position)
        : settings(checked(settings)), origin(position), past(past_for(settings)),
          now{ past, pause_for(settings), {}, {}, {}, {}, column<double>::Ones(settings.channels) },
          emitters(settings.channels), tracks(interval_for(settings))
    {
    }

    /// The frame that follows the next block. Frame 0 is half empty, and is not looked at.
    int64_t next_block_end() const
    {
        return std::max<int64_t>(now.fresh.end / past.hop() - margin_hops, 1) +
               frames_per_block(settings.sample_rate);
    }

    void advance(bool is_last, std::vector<transmission>& found);
    std::optional<power_plane> measure();
    void report(const std::vector<track*>& complete, std::vector<transmission>& found);
};

void finder::state::advance(bool is_last, std::vector<transmission>& found)
{
    past.transform(is_last, settings.threads);
    const int64_t hop = past.hop(), end = past.received() / hop;
    now.frames = { std::max<int64_t>(end - frames_per_block(settings.sample_rate), 1), end };
    now.heard = { now.frames.begin > 1 ? now.frames.begin * hop : 0,
                  is_last ? past.received() : (end - 1) * hop };
    now.fresh = { now.fresh.end, is_last ? now.heard.end : now.heard.end - margin_hops * hop };

    std::vector<novelty> novelties;
    if (auto total = measure())
        novelties = search(now, std::move(*total), columns, tracks, shed);
    shed.count += tracks.associate(now, std::move(novelties));
    const std::vector<track*> complete = tracks.close(now, is_last);
    part_again(now, complete, tracks.open(), columns);
    report(complete, found);
}

/// The block's powers, with the floor and the gains brought up to date. Nothing until there is
/// noise.
std::optional<power_plane> finder::state::measure()
{
    if (now.frames.length() < least_frames)
        return std::nullopt;
    for (bool is_levelled = settings.channels == 1;; is_levelled = true) {
        power_plane total({ 0, past.bins() }, mean_powers(now));
        if (!floor.update(past, now.frames, total))
            return std::nullopt;
        now.floor = floor.curve();
        if (is_levelled)
            return total;
        const column<double> gains = levelling_gains(now, total.mean);
        if (gains == now.gains)
            return total;
        emitters.rescale(gains.cwiseQuotient(std::exchange(now.gains, gains)));
    }
}

void finder::state::report(const std::vector<track*>& complete, std::vector<transmission>& found)
{
    const size_t first = found.size();
    found.resize(first + complete.size());
    in_batches(complete.size(), 1, settings.threads, [&] {
        return [&](size_t i, size_t) {
            found[first + i] = cut_out(now, *complete[i], tracks, settings);
        };
    });
    for (size_t i = 0; i < complete.size(); ++i) {
        transmission& heard = found[first + i];
        heard.first += origin;
        if (settings.channels == 1)
            continue;
        heard.source = emitters.number_of(heard, complete[i]->heard, complete[i]->source);
        if (complete[i]->continues)
            for (track& rest : tracks.open())
                if (rest.id == complete[i]->id)
                    rest.source = heard.source;
    }
}

finder::finder(const finder_settings& settings, uint64_t position)
    : d_state(std::make_unique<state>(settings, position))
{
}

finder::~finder() = default;

const finder_settings& finder::settings() const { return d_state->settings; }

size_t finder::room() const
{
    return d_state->next_block_end() * d_state->past.hop() - d_state->past.received();
}

void finder::feed(const sample* const* channels, size_t count, std::vector<transmission>& found)
{
    std::vector<const sample*> rest(channels, channels + d_state->settings.channels);
    while (count > 0) {
        const size_t taken = std::min(count, room());
        d_state->past.append(rest.data(), taken);
        if (room() == 0)
            d_state->advance(false, found);
        for (const sample*& channel : rest)
            channel += taken;
        count -= taken;
    }
}

void finder::finish(std::vector<transmission>& found)
{
    state& s = *d_state;
    if (s.past.received() == 0)
        return;
    s.advance(true, found);
    s.origin += s.past.received();
    s.past.restart();
    s.tracks.clear();
    s.floor = {};
    s.now.fresh = {};
}

void finder::shed_below(double snr) { d_state->shed.least_snr = snr; }

uint64_t finder::passed_over() const { return d_state->shed.count; }

} // namespace gr::sparsefusion::events
