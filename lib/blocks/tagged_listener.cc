#include "blocks/tagged_listener.h"

#include "blocks/radio_state.h"

#include <cmath>

namespace gr::sparsefusion {
namespace {

/// The KrakenSDR's channels are in phase in this state alone.
constexpr long kraken_calibrated = 4;

/// In these its receivers are switched to the noise source: measuring, verifying, equalizing.
bool kraken_is_measuring(long state) { return state == 1 || state == 3 || state == 6; }

std::optional<long> phase_state_in(const gr::tag_t& tag)
{
    static const pmt::pmt_t key = pmt::mp("phase_state");
    if (!pmt::eq(tag.key, key) || !pmt::is_integer(tag.value))
        return std::nullopt;
    return pmt::to_long(tag.value) & 0xFF; // the higher bits are flags
}

std::optional<bool> noise_source_in(const gr::tag_t& tag)
{
    static const pmt::pmt_t key = pmt::mp("noise_source");
    if (!pmt::eq(tag.key, key) || !pmt::is_bool(tag.value))
        return std::nullopt;
    return pmt::to_bool(tag.value);
}

} // namespace

tagged_listener::tagged_listener(const scan_settings& settings, size_t most_viewed,
                                 gr::logger_ptr logger)
    : d_listener(settings, most_viewed), d_logger(std::move(logger)), d_array(settings.array),
      d_given_frequency(settings.frequency), d_phase_state(kraken_calibrated)
{
}

bool tagged_listener::is_radios(const gr::tag_t& tag)
{
    return frequency_in(tag) || rate_in(tag) || time_in(tag) || phase_state_in(tag) ||
           noise_source_in(tag);
}

void tagged_listener::apply(const gr::tag_t& tag)
{
    if (const auto frequency = frequency_in(tag)) {
        if (std::exchange(d_tagged_frequency, frequency).value_or(*frequency) != frequency)
            d_listener.finish();
        follow_frequency();
    } else if (const auto rate = rate_in(tag)) {
        follow_rate(*rate);
    } else if (const auto time = time_in(tag)) {
        d_listener.set_time(time->seconds + time->fraction);
    } else if (const auto state = phase_state_in(tag); state && state != d_phase_state) {
        d_listener.finish(); // the source drops frames here, and the phases change
        d_phase_state = *state;
        d_is_geometry_stale = true;
    } else if (const auto is_on = noise_source_in(tag)) {
        d_hears_noise_source = *is_on;
    }
}

void tagged_listener::set_frequency(double frequency)
{
    d_given_frequency = frequency != 0 ? std::optional(frequency) : std::nullopt;
    follow_frequency();
}

void tagged_listener::follow_frequency()
{
    const auto frequency = d_given_frequency ? d_given_frequency : d_tagged_frequency;
    d_is_geometry_stale |= frequency != d_listener.settings().frequency;
    d_listener.set_frequency(frequency);
}

/// The first rx_rate shows the decimation, and each later one gives a rate outright. So it does not
/// matter whether the user's setting or the tag brings a change first.
void tagged_listener::follow_rate(double tagged)
{
    const double rate = d_listener.settings().sample_rate;
    const auto before = std::exchange(d_tagged_rate, tagged);
    if (!before)
        d_decimation = tagged / rate;
    if (before == tagged || std::abs(tagged / d_decimation / rate - 1) < 1e-9)
        return;
    try {
        d_listener.set_sample_rate(tagged / d_decimation);
    } catch (const std::invalid_argument& error) {
        d_logger->warn("ignored an rx_rate tag: {}", error.what());
    }
}

void tagged_listener::renew_geometry()
{
    d_is_geometry_stale = false;
    try {
        d_listener.set_array(d_phase_state == kraken_calibrated ? d_array : std::nullopt);
        d_listener.check_geometry();
    } catch (const std::invalid_argument& error) {
        d_listener.set_array(std::nullopt);
        if (!std::exchange(d_warned_of_geometry, true))
            d_logger->error("events have no bearing: {}", error.what());
    }
}

void tagged_listener::feed(const std::complex<float>* const* channels, size_t count)
{
    if (d_hears_noise_source || kraken_is_measuring(d_phase_state)) {
        d_listener.skip(count);
        return;
    }
    if (d_is_geometry_stale)
        renew_geometry();
    d_listener.feed(channels, count);
    for (; d_warnings_logged < d_listener.warnings().size(); ++d_warnings_logged)
        d_logger->warn("{}", d_listener.warnings()[d_warnings_logged]);
}

} // namespace gr::sparsefusion
