#include "emitters/finder.h"

#include "detection/noise_floor.h"
#include "emitters/cutout.h"
#include "emitters/hindsight.h"
#include "emitters/realigner.h"
#include "emitters/regions.h"
#include "emitters/reparting.h"
#include "emitters/roster.h"
#include "emitters/search.h"
#include "support/require.h"

#include <utility>

namespace gr::sparsefusion::events {
namespace {

/// An interval has at most so many samples of a channel, and of all. That bounds the memory.
constexpr int64_t longest_interval = 1 << 24, largest_interval = 1 << 25;

/// It is at least as long as so many frames, which fill the shortest block.
constexpr int64_t least_interval_frames = 16;

/// Fewer frames than this cannot tell a signal from the noise.
constexpr int64_t least_frames = 4;

/// A block of fewer samples, over all channels, takes little longer than waking a thread.
constexpr int64_t least_threaded_block = 1 << 15;

/// Bins of about 1 kHz; finer at low rates, and coarser where a frame would leave the cache.
int bins_for(double sample_rate)
{
    constexpr double bin_width = 1e3, fewest = 128, most = 16384;
    return 1 << std::lround(std::log2(std::clamp(sample_rate / bin_width, fewest, most)));
}

/// Some 30 ms, or as near as slow streams allow.
int64_t frames_per_block(double sample_rate)
{
    constexpr double longest_block = 0.0512; // seconds
    constexpr int64_t usual = 64;
    return usual * bins_for(sample_rate) / 2.0 / sample_rate > longest_block ? usual / 2 : usual;
}

int64_t interval_for(const finder_settings& settings)
{
    return std::clamp<int64_t>(std::llround(settings.interval * settings.sample_rate),
                               least_interval_frames * bins_for(settings.sample_rate),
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
    return { settings.channels, bins, longest / (bins / 2) + 2 * frames, frames + 1 };
}

team threads_for(const finder_settings& settings)
{
    const int64_t hop = bins_for(settings.sample_rate) / 2;
    const int64_t size = frames_per_block(settings.sample_rate) * hop * settings.channels;
    return size >= least_threaded_block ? settings.threads : team();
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

/// A block goes through two stages: it is aligned and transformed, and then it is searched. With
/// threads, one block is searched while the caller's thread gathers and transforms the next.
/// Whichever is through first helps the other.
struct finder::state {
    finder_settings settings;
    uint64_t origin; ///< the number of the spectrogram's first sample
    spectrogram past;

    // The first stage's.
    std::optional<realigner> line;
    int64_t received = 0;
    shedding wanted; ///< for the next search, with the count after the last

    // The second's.
    block now;
    noise_floor floor;
    roster emitters;
    resolver columns{ emitters };
    tracker tracks;
    shedding shed;
    std::vector<transmission> ended;
    errand searching; ///< last, since its destructor waits for what uses the rest

    state(const finder_settings& settings, uint64_t position)
        : settings(checked(settings)), origin(position),
          past(past_for(settings)), now{ past,
                                         pause_for(settings),
                                         {},
                                         {},
                                         {},
                                         {},
                                         column<double>::Ones(settings.channels),
                                         threads_for(settings) },
          emitters(settings.channels), tracks(interval_for(settings)), searching(now.threads)
    {
        if (settings.channels > 1)
            line.emplace(settings.channels, block_length() + past.hop());
    }

    int64_t block_length() const { return frames_per_block(settings.sample_rate) * past.hop(); }

    /// The frame that follows the next block. Frame 0 is half empty, and is not looked at.
    int64_t next_block_end() const
    {
        return std::max<int64_t>(now.fresh.end / past.hop() - block::margin_hops, 1) +
               frames_per_block(settings.sample_rate);
    }

    void advance(bool is_last, std::vector<transmission>& found);
    void collect(std::vector<transmission>& found);
    void turn_to_next_block(bool is_last);
    void search_block(bool is_last);
    std::optional<power_plane> measure();
    void report(const std::vector<track*>& complete, std::vector<transmission>& found);
};

void finder::state::advance(bool is_last, std::vector<transmission>& found)
{
    if (const int64_t left_out = line ? line->pass_on(past) : 0) {
        origin += left_out;
        received -= left_out;
        if (!is_last) // the first block has room again
            return;
    }
    past.transform(is_last, now.threads);
    collect(found);
    turn_to_next_block(is_last);
    searching.start([this, is_last] { search_block(is_last); });
}

/// Waits for the search, if there is one.
void finder::state::collect(std::vector<transmission>& found)
{
    searching.wait();
    std::move(ended.begin(), ended.end(), std::back_inserter(found));
    ended.clear();
    wanted.count = shed.count;
}

void finder::state::turn_to_next_block(bool is_last)
{
    const int64_t hop = past.hop(), end = received / hop;
    now.frames = { std::max<int64_t>(end - frames_per_block(settings.sample_rate), 1), end };
    now.heard = { now.frames.begin > 1 ? now.frames.begin * hop : 0,
                  is_last ? received : (end - 1) * hop };
    now.fresh = { now.fresh.end,
                  is_last ? now.heard.end : now.heard.end - block::margin_hops * hop };
    shed.least_snr = wanted.least_snr;

    int64_t first_needed = now.heard.begin;
    for (const track& open : tracks.open())
        first_needed = std::min(first_needed, open.when.begin);
    past.publish(first_needed / hop - block::margin_hops);
}

void finder::state::search_block(bool is_last)
{
    std::vector<novelty> novelties;
    if (auto total = measure())
        novelties = search(now, std::move(*total), columns, tracks, shed);
    shed.count += tracks.associate(now, std::move(novelties));
    part_again(now, tracks, is_last, columns);
    find_regions(now, tracks, is_last);
    part_in_hindsight(now, tracks, is_last, columns);
    std::deque<track> sources;
    report(with_regions_parted(now, tracks.close(now, is_last), tracks, sources), ended);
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
    now.threads.for_each(complete.size(), [&](size_t i) {
        found[first + i] = cut_out(now, *complete[i], tracks, settings);
    });
    for (size_t i = 0; i < complete.size(); ++i) {
        transmission& heard = found[first + i];
        heard.first += origin;
        if (settings.channels == 1)
            continue;
        heard.source = emitters.number_of(heard, complete[i]->heard, complete[i]->source);
        if (complete[i]->continues && tracks.hand_over(*complete[i], heard.source))
            emitters.keep_busy(heard.source, heard.length);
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
    return d_state->next_block_end() * d_state->past.hop() - d_state->received;
}

void finder::feed(const sample* const* channels, size_t count, std::vector<transmission>& found)
{
    state& s = *d_state;
    std::vector<const sample*> rest(channels, channels + s.settings.channels);
    while (count > 0) {
        const size_t taken = std::min(count, room());
        if (s.line)
            s.line->append(rest.data(), taken);
        else
            s.past.append(rest.data(), taken);
        s.received += static_cast<int64_t>(taken);
        if (room() == 0)
            s.advance(false, found);
        for (const sample*& channel : rest)
            channel += taken;
        count -= taken;
    }
    if (s.searching.is_done())
        s.collect(found);
}

void finder::catch_up(std::vector<transmission>& found) { d_state->collect(found); }

void finder::finish(std::vector<transmission>& found)
{
    state& s = *d_state;
    if (s.received == 0)
        return;
    s.advance(true, found);
    s.collect(found);
    s.origin += std::exchange(s.received, 0);
    if (s.line)
        s.line->restart();
    s.past.restart();
    s.tracks.clear();
    s.floor = {};
    s.now.fresh = {};
}

void finder::shed_below(double snr) { d_state->wanted.least_snr = snr; }

uint64_t finder::passed_over() const { return d_state->wanted.count; }

double finder::largest_lag() const
{
    if (!d_state->line)
        return 0;
    const std::vector<double>& delays = d_state->line->delays();
    const auto [least, most] = std::minmax_element(delays.begin(), delays.end());
    return *most - *least;
}

} // namespace gr::sparsefusion::events
