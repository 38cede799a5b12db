#include "scanner/listener.h"

#include "support/require.h"
#include "views/namer.h"

#include <cmath>
#include <utility>

namespace gr::sparsefusion::scanning {
namespace {

/// A time that is out by less than both of these marks no gap. A decimator moves each tag by up to
/// half a sample, a resampler by one, and recorders round times to the microsecond.
constexpr double clock_slack_samples = 2, clock_slack_seconds = 2e-6;

/// In samples. Receivers in sync differ by less, through their filters and sampling phases.
constexpr double lost_sync = 2;

/// Of a power ratio, which is kept between -300 and 300 dB so that it can be written down.
double decibels(double ratio) { return 10 * std::log10(std::clamp(ratio, 1e-30, 1e30)); }

/// One event that cannot be placed, such as at the edge of a band where the array grows too wide,
/// must not end the scan.
std::optional<bearing> bearing_if_any(const antenna_array& array, const events::transmission& found,
                                      double frequency)
try {
    return array.locate(found.response, frequency, found.response_variance);
} catch (const std::invalid_argument&) {
    return std::nullopt;
}

} // namespace

clean_signal as_clean_signal(events::baseband signal)
{
    return { std::move(signal.values), signal.rate, signal.passband, signal.noise };
}

listener::listener(const scan_settings& settings, size_t most_viewed) : d_settings(settings)
{
    events::finder_settings wanted;
    wanted.sample_rate = settings.sample_rate;
    wanted.channels = settings.channels;
    wanted.pause = settings.pause;
    wanted.interval = settings.interval;
    wanted.keep_signals = settings.keep_signals;
    wanted.most_viewed = most_viewed;
    wanted.threads = team(settings.threads);
    d_finder = std::make_unique<events::finder>(wanted);
    set_frequency(settings.frequency);
    set_array(settings.array);
    if (settings.frequency)
        check_geometry();
}

void listener::feed(const std::complex<float>* const* channels, size_t count)
{
    check_geometry();
    d_finder->feed(channels, count, d_found);
    d_position += count;
    d_is_under_way |= count > 0;
    collect();
}

void listener::finish()
{
    if (!std::exchange(d_is_under_way, false))
        return;
    d_finder->finish(d_found);
    collect();
}

void listener::catch_up()
{
    d_finder->catch_up(d_found);
    collect();
}

void listener::skip(uint64_t count)
{
    if (count > 0)
        finish();
    d_position += count;
    d_origin += count;
}

void listener::set_sample_rate(double sample_rate)
{
    if (sample_rate == d_settings.sample_rate)
        return;
    events::finder_settings wanted = d_finder->settings();
    wanted.sample_rate = sample_rate;
    renew_finder(wanted);
    d_start = { d_position, seconds_at(d_position, d_start) };
    if (d_clock)
        d_clock = moment{ d_position, seconds_at(d_position, *d_clock) };
    d_settings.sample_rate = sample_rate;
}

void listener::keep_signals(bool is_wanted)
{
    if (std::exchange(d_settings.keep_signals, is_wanted) == is_wanted)
        return;
    events::finder_settings wanted = d_finder->settings();
    wanted.keep_signals = is_wanted;
    renew_finder(wanted);
}

/// The new finder does not know the emitters, so it gives numbers that none has had.
void listener::renew_finder(const events::finder_settings& wanted)
{
    auto renewed = std::make_unique<events::finder>(wanted);
    finish();
    d_finder = std::move(renewed);
    d_finder->shed_below(d_shed_below);
    d_origin = d_position;
    d_first_source = d_settings.channels > 1 ? d_unused_source : 0;
}

void listener::set_frequency(std::optional<double> frequency)
{
    require(std::isfinite(frequency.value_or(0)), "frequency must be finite");
    if (frequency == d_settings.frequency)
        return;
    catch_up();
    if (d_settings.frequency) // to learn the frequency is no retune
        finish();
    d_settings.frequency = frequency;
    d_is_geometry_checked = false;
}

void listener::set_array(std::optional<antenna_array> array)
{
    if (array)
        array->check_channels(d_settings.channels);
    catch_up();
    if (d_settings.array && (!array || array->positions() != d_settings.array->positions()))
        finish();
    d_settings.array = std::move(array);
    d_is_geometry_checked = false;
}

void listener::set_time(double seconds)
{
    require(std::isfinite(seconds), "the time must be finite");
    catch_up();
    const double slack =
        std::max(clock_slack_samples / d_settings.sample_rate, clock_slack_seconds);
    if (d_clock && std::abs(seconds - seconds_at(d_position, *d_clock)) > slack)
        finish();
    d_clock = moment{ d_position, seconds };
}

void listener::shed_below(double snr)
{
    d_shed_below = snr;
    d_warned_of_capacity |= snr > 0; // whoever sheds says so
    d_finder->shed_below(snr);
}

double listener::seconds_at(uint64_t sample, const moment& known) const
{
    return known.seconds + static_cast<int64_t>(sample - known.sample) / d_settings.sample_rate;
}

void listener::check_geometry()
{
    if (!d_settings.array || d_is_geometry_checked)
        return;
    require(d_settings.frequency.value_or(0) > 0,
            "bearings need the radio's frequency as well as the geometry");
    const auto warning = d_settings.array->ambiguity(*d_settings.frequency);
    if (warning && !std::exchange(d_warned_of_geometry, true))
        d_warnings.push_back(*warning);
    d_is_geometry_checked = true;
}

void listener::collect()
{
    for (heard_event& next : threads().map(d_found.size(), [&](size_t i) {
             return heard_event{ describe(d_found[i]), std::move(d_found[i].viewed) };
         })) {
        d_unused_source = std::max(d_unused_source, next.event.source + 1);
        d_heard.push_back(std::move(next));
    }
    d_found.clear();
    if (d_finder->passed_over() > 0 && !std::exchange(d_warned_of_capacity, true))
        d_warnings.emplace_back("more signals are on the air than can be followed at once, so the "
                                "weakest are left out");
    if (d_finder->largest_lag() >= lost_sync && !std::exchange(d_warned_of_lag, true))
        d_warnings.push_back(
            "the channels are out of step by " +
            std::to_string(std::lround(d_finder->largest_lag())) +
            " samples; they were realigned, but bearings may need a new calibration");
}

scan_event listener::describe(events::transmission& found) const
{
    scan_event event;
    event.source = d_first_source + found.source;
    event.sample = d_origin + found.first;
    event.length = found.length;
    event.start = seconds_at(event.sample, d_start);
    event.duration = found.length / d_settings.sample_rate;
    event.offset = found.offset;
    event.bandwidth = found.bandwidth;
    event.level = decibels(found.power);
    event.snr = decibels(found.snr);
    event.is_crowded = found.is_crowded;
    event.is_continuous = found.signal.is_continuous || found.viewed.is_continuous;
    if (d_clock)
        event.time = seconds_at(event.sample, *d_clock);
    if (d_settings.frequency)
        event.frequency = *d_settings.frequency + found.offset;
    if (d_settings.array && event.frequency)
        event.direction = bearing_if_any(*d_settings.array, found, *event.frequency);
    event.response = std::move(found.response);
    event.response_variance = found.response_variance;
    event.signal = as_clean_signal(std::move(found.signal));
    return event;
}

void name_events(views::namer& namer, const team& threads, std::vector<heard_event>& heard,
                 std::vector<scan_event>& named)
{
    threads.for_each(heard.size(),
                     [&](size_t i) { heard[i].event.verdict = namer.judge(heard[i].viewed); });
    for (heard_event& next : heard) {
        namer.record(next.event.verdict);
        named.push_back(std::move(next.event));
    }
    heard.clear();
}

} // namespace gr::sparsefusion::scanning
