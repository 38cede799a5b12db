#include "detection/detector.h"

#include "detection/cutout.h"
#include "detection/kinship.h"
#include "support/require.h"

#include <cmath>
#include <utility>

namespace gr::sparsefusion::events {
namespace {

/// Passes pulses of 50 µs, and costs little sensitivity. In Hz.
constexpr double least_half_width = 12e3;

/// An interval has at most this many samples, which bounds the memory at any rate.
constexpr int64_t longest_interval = 1 << 24;

/// In intervals: how long a stream counts as a short recording.
constexpr int young_stream = 3;

int bins_for(double sample_rate)
{
    return 1 << std::clamp<int>(std::lround(std::log2(sample_rate / 1e3)), 7, 15);
}

int64_t slices_in(double seconds, double sample_rate, int64_t least)
{
    const int64_t length = history::spectra_per_slice * bins_for(sample_rate);
    return std::clamp<int64_t>(std::llround(seconds * sample_rate / length), least,
                               longest_interval / length);
}

/// A track is cut only once it is a quarter longer than an interval, so no scrap is left over.
int64_t longest_track(int64_t interval) { return interval + interval / 4; }

const detector_settings& checked(const detector_settings& settings)
{
    settings.check();
    return settings;
}

} // namespace

void detector_settings::check() const
{
    require(sample_rate > 0 && sample_rate <= 1e10, "sample_rate is ", sample_rate,
            ", but must be above 0 and at most 1e10 Hz");
    require(interval > 0 && interval <= 60, "interval is ", interval,
            ", but must be above 0 and at most 60 seconds");
    require(pause > 0 && pause <= interval, "pause is ", pause,
            ", but must be above 0 and at most the interval, ", interval, " seconds");
}

detector::detector(const detector_settings& settings, uint64_t position)
    : d_settings(checked(settings)), d_pause(slices_in(settings.pause, settings.sample_rate, 3)),
      d_interval(slices_in(settings.interval, settings.sample_rate, 16)),
      d_past(bins_for(settings.sample_rate), longest_track(d_interval) + d_pause + 16),
      d_peaks(d_past.bins()), d_tuner(d_past.bins()), d_origin(position)
{
    d_open.reserve(most_tracks);
    d_closed.reserve(most_tracks);
}

void detector::feed(const sample* input, size_t count, std::vector<event>& found)
{
    // The past outlives finish(), so that other streams' last events can be compared with it.
    if (count > 0 && std::exchange(d_finished, false)) {
        d_origin += d_past.received();
        d_past.restart();
        d_closed.clear();
        d_live_since = d_idle_run = 0;
    }
    while (count > 0) {
        const size_t taken = std::min(count, d_past.room());
        if (d_past.append(input, taken))
            advance(found);
        input += taken;
        count -= taken;
    }
}

void detector::finish(std::vector<event>& found)
{
    if (std::exchange(d_finished, true))
        return;
    for (int slice = 0; slice < 2; ++slice) {
        d_past.pad();
        advance(found);
    }
    if (d_past.received() < d_past.slice_length())
        d_open.clear(); // too few samples to tell a signal from the noise
    close_tracks(true, found);
}

/// Looks at the last slice but one. Where the noise steps or starts, a slice holds too little of it
/// to average, so its peaks must clear its neighbours' floors as well.
void detector::advance(std::vector<event>& found)
{
    const int64_t slice = d_past.slices().end - 2;
    if (d_past.is_live(slice)) {
        d_idle_run = 0;
        const float floor =
            std::max({ d_past.floor(slice - 1), d_past.floor(slice), d_past.floor(slice + 1) });
        for (const peak& next : d_peaks.find(d_past.spectrum(slice), floor))
            follow(d_open, next, slice, d_past.bins());
    } else if (++d_idle_run >= d_pause) {
        d_live_since = slice + 1;
    }
    close_tracks(false, found);
}

void detector::close_tracks(bool all, std::vector<event>& found)
{
    const int64_t now = d_past.slices().end - 1;
    const auto has_ended = [&](const track& open) { return all || now - open.when.end > d_pause; };
    const auto urgency = [&](const track& open) {
        const bool is_due = has_ended(open) || open.when.length() >= longest_track(d_interval);
        return is_due ? open.strongest : -1;
    };
    while (!d_open.empty()) {
        const auto due = std::max_element(d_open.begin(), d_open.end(), [&](auto& a, auto& b) {
            return urgency(a) < urgency(b);
        });
        if (urgency(*due) < 0)
            return;
        *due = trimmed(d_past, *due);
        if (urgency(*due) < 0 || join_kin(due - d_open.begin()))
            continue;

        track ended = *due;
        const bool goes_on = ended.when.length() >= longest_track(d_interval);
        if (goes_on)
            ended.when.end = ended.when.begin + d_interval;
        report(ended, goes_on, found);
        if (goes_on) {
            due->when.begin = ended.when.end;
            due->where = ended.where;
            due->strongest = due->level;
            due->continues = true;
            due->was_seen_to_start = ended.was_seen_to_start;
        } else {
            d_open.erase(due);
        }
    }
}

/// Gives a track to another of the same signal, if there is one.
bool detector::join_kin(size_t index)
{
    const track& part = d_open[index];
    for (track& other : d_open) {
        if (&other != &part &&
            (is_piece_of(part, other, d_past.bins()) ||
             are_tones_of_one_signal(d_past, d_tuner, part, trimmed(d_past, other)))) {
            other.absorb(part, d_past.bins());
            d_open.erase(d_open.begin() + index);
            return true;
        }
    }
    return false;
}

template <class Test>
bool detector::any_track(Test test) const
{
    return std::any_of(d_open.begin(), d_open.end(), test) ||
           std::any_of(d_closed.begin(), d_closed.end(), test);
}

void detector::report(track& ended, bool goes_on, std::vector<event>& found)
{
    const edges seen = find_edges(d_past, ended);
    if (seen == edges::absent && !ended.continues && ended.when.length() < d_interval / 4)
        return; // something faint and steady that crossed the threshold by chance
    if (any_track([&](const track& other) { return is_byproduct(d_past, d_tuner, ended, other); }))
        return;
    ended.was_seen_to_start |= seen == edges::sharp;
    const profile shape = measure(d_past, ended);
    if (!is_transmission(ended, shape) || was_reported(ended, shape))
        return;

    const channel tuned = channel_for(ended, shape);
    auto [when, values] = cut_out(d_past, d_tuner, ended, goes_on, tuned, d_settings.most_samples);
    if (when.length() == 0)
        return;
    event& result = found.emplace_back();
    result.first = d_origin + when.begin;
    result.length = when.length();
    result.offset = tuned.centre * bin_width();
    result.bandwidth = shape.bandwidth * bin_width();
    result.power = shape.power;
    result.is_background = is_background(ended, shape);
    result.signal = { std::move(values), d_settings.sample_rate / d_tuner.decimation(tuned),
                      d_tuner.noise_width(tuned) * bin_width(),
                      d_tuner.noise_width(tuned) * shape.floor,
                      goes_on || ended.continues ||
                          (d_finished && when.length() > 0.98 * d_past.received()) };

    // A signal that drifts must not hold on to all the frequencies that it has ever had.
    ended.where = shape.where;
    if (d_closed.size() == most_tracks)
        d_closed.erase(d_closed.begin());
    d_closed.push_back(ended);
}

/// Two tracks on one signal, such as its two lobes, each find the whole of it.
bool detector::was_reported(const track& ended, const profile& shape) const
{
    return std::any_of(d_closed.begin(), d_closed.end(), [&](const track& other) {
        const int common = -shape.where.gap_to(other.where, d_past.bins());
        return 10 * common > 7 * std::max(shape.where.width(), other.where.width()) &&
               2 * ended.when.within(other.when).length() > ended.when.length() &&
               ended.strongest < 4 * other.strongest;
    });
}

/// What was never seen to start or stop may be the receiver's own: its offset at 0 Hz, a spur, or
/// a hump in its noise.
bool detector::is_transmission(const track& ended, const profile& shape) const
{
    const bool is_constant =
        shape.is_carrier && shape.bandwidth < 3.5 && std::abs(shape.centre) < 0.1;
    if (shape.power <= 0 || (is_constant && (ended.continues || !ended.was_seen_to_start)))
        return false;
    // A spur about the threshold seems to start and stop.
    if (ended.was_seen_to_start)
        return !shape.is_carrier || shape.density > 12 * shape.floor;
    return shape.is_carrier ? shape.power > 256 * shape.floor : shape.density > 5 * shape.floor;
}

bool detector::is_background(const track& ended, const profile& shape) const
{
    // Faint interference fades in and out of sight.
    const bool lingers = ended.when.length() > d_interval / 8 && shape.density < 30 * shape.floor;
    if ((ended.was_seen_to_start && !lingers) ||
        ended.when.begin - d_live_since >= young_stream * d_interval)
        return false;
    return any_track([&](const track& other) {
        return (other.strongest > (ended.was_seen_to_start ? 10 : 3) * ended.strongest ||
                (other.where.gap_to(ended.where, d_past.bins()) < 0 && ended.lies_under(other))) &&
               other.when.within(ended.when.widened(d_pause)).length() > 0 &&
               (other.was_seen_to_start || find_edges(d_past, other) == edges::sharp);
    });
}

/// Wide enough for the signal's skirts and its pulses' edges, unless a neighbour is in the way.
channel detector::channel_for(const track& ended, const profile& shape) const
{
    const int centre = static_cast<int>(std::lround(shape.centre));
    double half_width = std::max(0.75 * shape.bandwidth, least_half_width / bin_width());
    for (const auto* tracks : { &d_open, &d_closed })
        for (const track& other : *tracks)
            if (10 * other.strongest > ended.strongest &&
                4 * other.when.within(ended.when).length() > ended.when.length() &&
                other.where.gap_to(ended.where, d_past.bins()) > 0)
                half_width = std::min(half_width,
                                      other.where.gap_to({ centre, centre }, d_past.bins()) - 3.0);
    return { tuner::tunable(shape.centre), std::max(half_width, 0.55 * shape.bandwidth) };
}

bool detector::leaked(const event& faint)
{
    const int64_t begin = faint.first - d_origin, length = d_past.slice_length();
    const span when{ begin, begin + static_cast<int64_t>(faint.length) };
    const channel tuned =
        tuner::with_noise_width(faint.offset / bin_width(), faint.signal.passband / bin_width());
    const int centre = static_cast<int>(std::lround(tuned.centre));
    const band where = band{ centre, centre }.widened(faint.bandwidth / bin_width() / 2);
    const series trace = d_past.trace({ when.begin / length, when.end / length + 1 }, where);
    if (quantile(trace, 0.9) < 8 * faint.power ||
        d_settings.sample_rate / d_tuner.decimation(tuned) != faint.signal.rate)
        return false;

    const samples& copy = faint.signal.values;
    return is_copy_of(copy, faint.signal.noise, d_tuner.extract(d_past, when, tuned, copy.size()));
}

} // namespace gr::sparsefusion::events
