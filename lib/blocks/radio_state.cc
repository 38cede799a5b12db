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

bool radio_state::update(const gr::tag_t& tag)
{
    static const pmt::pmt_t rx_freq = pmt::mp("rx_freq");
    static const pmt::pmt_t rx_rate = pmt::mp("rx_rate");
    static const pmt::pmt_t rx_time = pmt::mp("rx_time");

    if (pmt::eq(tag.key, rx_freq) && is_finite_number(tag.value))
        return replace_setting(d_frequency, pmt::to_double(tag.value));
    if (pmt::eq(tag.key, rx_rate) && is_finite_number(tag.value) && pmt::to_double(tag.value) > 0)
        return replace_setting(d_rate, pmt::to_double(tag.value));
    if (pmt::eq(tag.key, rx_time) && is_timestamp(tag.value))
        return update_time({ tag.offset, pmt::to_uint64(pmt::tuple_ref(tag.value, 0)),
                             pmt::to_double(pmt::tuple_ref(tag.value, 1)) });
    return false;
}

bool radio_state::update_time(const timestamp& now)
{
    const auto before = std::exchange(d_time, now);
    if (!before)
        return false;
    if (!d_rate)
        return true; // nothing to check it against, and radios repeat the time only after a gap
    const double elapsed =
        signed_difference(now.seconds, before->seconds) + now.fraction - before->fraction;
    return std::abs(elapsed * *d_rate - signed_difference(now.offset, before->offset)) > 0.5;
}

std::optional<double> radio_state::time_at(uint64_t offset, double assumed_rate) const
{
    if (!d_time)
        return std::nullopt;
    return d_time->seconds + d_time->fraction +
           signed_difference(offset, d_time->offset) / d_rate.value_or(assumed_rate);
}

} // namespace gr::sparsefusion
