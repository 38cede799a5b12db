#include "blocks/radio_state.h"

#include <cmath>
#include <utility>

namespace gr::sparsefusion {
namespace {

bool is_finite_number(const pmt::pmt_t& value)
{
    return (pmt::is_real(value) || pmt::is_integer(value)) && std::isfinite(pmt::to_double(value));
}

bool is_timestamp(const pmt::pmt_t& value)
{
    if (!pmt::is_tuple(value) || pmt::length(value) != 2)
        return false;
    const pmt::pmt_t seconds = pmt::tuple_ref(value, 0);
    return (pmt::is_uint64(seconds) || (pmt::is_integer(seconds) && pmt::to_long(seconds) >= 0)) &&
           is_finite_number(pmt::tuple_ref(value, 1));
}

/// Stores `value`, and returns whether it replaced a different one.
bool replace_setting(std::optional<double>& setting, double value)
{
    return std::exchange(setting, value).value_or(value) != value;
}

double signed_difference(uint64_t a, uint64_t b) { return static_cast<int64_t>(a - b); }

} // namespace

std::optional<double> frequency_in(const gr::tag_t& tag)
{
    static const pmt::pmt_t rx_freq = pmt::mp("rx_freq");
    if (!pmt::eq(tag.key, rx_freq) || !is_finite_number(tag.value))
        return std::nullopt;
    return pmt::to_double(tag.value);
}

std::optional<double> rate_in(const gr::tag_t& tag)
{
    static const pmt::pmt_t rx_rate = pmt::mp("rx_rate");
    if (!pmt::eq(tag.key, rx_rate) || !is_finite_number(tag.value) ||
        pmt::to_double(tag.value) <= 0)
        return std::nullopt;
    return pmt::to_double(tag.value);
}

std::optional<radio_time> time_in(const gr::tag_t& tag)
{
    static const pmt::pmt_t rx_time = pmt::mp("rx_time");
    if (!pmt::eq(tag.key, rx_time) || !is_timestamp(tag.value))
        return std::nullopt;
    return radio_time{ pmt::to_uint64(pmt::tuple_ref(tag.value, 0)),
                       pmt::to_double(pmt::tuple_ref(tag.value, 1)) };
}

bool radio_state::update(const gr::tag_t& tag)
{
    if (const auto frequency = frequency_in(tag))
        return replace_setting(d_frequency, *frequency);
    if (const auto time = time_in(tag))
        return update_time(tag.offset, *time);
    const auto rate = rate_in(tag);
    if (!rate || !replace_setting(d_rate, *rate))
        return false;
    d_last_lap = d_last_gapless_lap = std::nullopt;
    d_time.reset();
    return true;
}

bool radio_state::update_time(uint64_t offset, const radio_time& now)
{
    const auto before = std::exchange(d_time, std::pair(offset, now));
    if (!before)
        return false;
    const lap latest{ signed_difference(offset, before->first),
                      signed_difference(now.seconds, before->second.seconds) + now.fraction -
                          before->second.fraction };
    if (latest.samples == 0) // a decimator can put two tags on one sample
        return false;
    const bool is_whole = latest.seconds > 0 && is_gapless(latest);
    d_last_lap = latest;
    if (is_whole)
        d_last_gapless_lap = latest;
    return !is_whole;
}

/// No samples were lost if the lap runs at the radio's rate. Behind a decimator none does, and it
/// must keep the pace of the last whole lap, or until there is one, of the lap before.
bool radio_state::is_gapless(const lap& latest) const
{
    const auto misfit = [](const lap& run, double rate) {
        return std::abs(run.seconds * rate - run.samples);
    };
    constexpr double rounding = 0.5; // samples
    const std::optional<lap>& earlier = d_last_gapless_lap ? d_last_gapless_lap : d_last_lap;
    if (d_rate && misfit(latest, *d_rate) <= rounding)
        return true;
    if (!earlier || (d_rate && misfit(*earlier, *d_rate) <= rounding))
        return false;
    // A decimator moves each tag by up to half a sample, in the earlier lap as in this one.
    return misfit(latest, earlier->samples / earlier->seconds) <=
           1 + latest.samples / earlier->samples;
}

} // namespace gr::sparsefusion
