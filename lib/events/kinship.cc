#include "events/kinship.h"

#include <cmath>
#include <optional>

namespace gr::sparsefusion::events {
namespace {

/// Even a receiver that clips everything leaves the third harmonic 9.5 dB down.
constexpr float byproduct_under_source = 8;

/// Sidebands lie within this many bins, or within the signal's own width.
constexpr int sideband_reach = 10;

/// The tones of one signal lie within this many bins: some 300 kHz.
constexpr int widest_shift = 300;

/// Each value raised to the greater of its neighbours, since an edge shows in two slices.
series dilated(const series& values)
{
    series result = values;
    for (size_t i = 1; i < values.size(); ++i) {
        result[i] = std::max(result[i], values[i - 1]);
        result[i - 1] = std::max(result[i - 1], values[i]);
    }
    return result;
}

bool is_click_at_an_edge(const track& weak, const track& strong)
{
    const auto lies_at = [&](int64_t edge) {
        return weak.when.begin >= edge - 2 && weak.when.end <= edge + 2;
    };
    return lies_at(strong.when.begin) || lies_at(strong.when.end);
}

/// The share of `effect` in slices where it is at most `gain` times `cause`.
double share_explained(const series& effect, const series& cause, float gain)
{
    double explained = 0;
    for (size_t i = 0; i < effect.size(); ++i)
        explained += effect[i] <= gain * cause[i] ? effect[i] : 0;
    return explained / std::max(sum(effect), 1e-37);
}

/// The ratio of the weak band's power to the strong one's that holds nearly whenever that is on.
/// Noise counts too, so that a by-product which only now and then rises above it is explained.
float usual_gain(const history& past, const track& weak, const track& strong)
{
    const series cause = past.trace(strong.when, strong.where);
    series ratios;
    for (size_t i = 0; i < cause.size(); ++i)
        if (4 * cause[i] > strong.strongest)
            ratios.push_back(past.power(strong.when.begin + i, weak.where) / cause[i]);
    return quantile(ratios, 0.25);
}

/// Two signals that never pause prove nothing by being on together.
bool is_seen_off(const history& past, const track& strong)
{
    const span around = strong.when.widened(4);
    const series trace = past.trace(around, strong.where);
    for (int64_t slice = around.begin; slice < around.end; ++slice)
        if (past.is_live(slice - 1) && past.is_live(slice) && past.is_live(slice + 1) &&
            10 * trace[slice - around.begin] < strong.strongest)
            return true;
    return false;
}

bool last_equally_long(const track& a, const track& b)
{
    return std::abs(a.when.begin - b.when.begin) <= 2 && std::abs(a.when.end - b.when.end) <= 2;
}

/// How closely the weak track follows the strong one's ups and downs, as a correlation. Nothing if
/// there are none, or if the weak one is too short or faint to tell.
std::optional<double> shared_rhythm(const history& past, const track& weak, const track& strong)
{
    const span inner = weak.when.within(strong.when).widened(-1);
    if (inner.length() < 8)
        return std::nullopt;
    const series effect = past.trace(inner, weak.where), cause = past.trace(inner, strong.where);
    const auto varies = [](const series& trace) {
        return quantile(trace, 0.1) < 0.5F * quantile(trace, 0.9);
    };
    // The harmonics of two tones take turns, though the tones together hold one level.
    if (quantile(effect, 0.75) < 10 * past.floor(inner.begin) * weak.where.width() ||
        !(varies(cause) || (varies(effect) && !last_equally_long(weak, strong))))
        return std::nullopt;
    return correlation(effect, cause);
}

/// Whether two powers, less their noise, avoid each other and yet fill the time between them, which
/// sparse pulses that miss each other by chance do not. Each is compared with its mean over
/// `length` values, which leaves out the longer pauses that both share.
bool take_turns(const series& a, const series& b, double noise, double length)
{
    const series a_mean = smoothed(a, length), b_mean = smoothed(b, length);
    const auto duty = [&](const series& power, const series& mean) {
        const double of_noise = noise * (2 * sum(power) + noise * power.size());
        return dot(power, mean) / std::max(dot(power, power) - of_noise, dot(power, mean));
    };
    return dot(a, b) < 0.55 * dot(a_mean, b_mean) && duty(a, a_mean) + duty(b, b_mean) > 0.5;
}

} // namespace

bool is_byproduct(const history& past, const track& weak, const track& strong)
{
    if (3 * weak.strongest > strong.strongest || weak.when.within(strong.when.widened(2)).length() == 0)
        return false;
    const int gap = weak.where.gap_to(strong.where, past.bins());
    const bool is_near = gap <= std::max(sideband_reach, strong.where.width() / 2);
    const std::optional<double> rhythm = shared_rhythm(past, weak, strong);
    if (!is_near && byproduct_under_source * weak.strongest > strong.strongest && rhythm.value_or(0) < 0.9)
        return false;
    if (is_click_at_an_edge(weak, strong))
        return true;

    const series effect = past.trace(weak.when.widened(1), weak.where);
    const series cause = dilated(past.trace(weak.when.widened(1), strong.where));
    // The clicks of the fastest keying that fits the strong band, falling as 1/f².
    const float from = std::max(gap, 0) + strong.where.width() / 2.0F;
    const float clicks = 0.05F * strong.where.width() * (1 / from - 1 / (from + weak.where.width()));
    if (share_explained(effect, cause, clicks) > 0.8)
        return true;
    if ((gap >= 0 && rhythm.value_or(1) < 0.4) || !(is_near || is_seen_off(past, strong)))
        return false;
    return last_equally_long(weak, strong) ||
           share_explained(effect, cause, 5 * usual_gain(past, weak, strong)) > 0.8;
}

bool are_tones_of_one_signal(const history& past, tuner& tune, const track& a, const track& b)
{
    const span both = a.when.within(b.when);
    const double shift = std::abs(b.where.beside(a.where, past.bins()).centre() - a.where.centre());
    if (both.length() + 1 < 0.6 * a.when.joined(b.when).length() || both.length() == 0 ||
        shift > widest_shift || a.where.gap_to(b.where, past.bins()) < -2 ||
        std::max(a.strongest, b.strongest) > 20 * std::min(a.strongest, b.strongest))
        return false;

    const channel filter{ 0, std::min<double>(0.4 * shift, a.where.width() + b.where.width() + 8) };
    const span when{ both.begin * past.slice_length(), both.end * past.slice_length() };
    // At about unit scale, where squares cannot overflow.
    const float noise = past.floor(both.begin) * tune.noise_width(filter) / a.strongest;
    const auto envelope = [&](const track& tone) {
        series power = powers(tune.extract(past, when, { tone.where.centre(), filter.half_width }, 8192));
        for (float& value : power)
            value = value / a.strongest - noise;
        return power;
    };
    const series first = envelope(a), second = envelope(b);
    // The long means suit slow symbols, and the brief ones short packets.
    return take_turns(first, second, noise, 2.0 * past.slice_length() / tune.decimation(filter)) ||
           take_turns(first, second, noise, 64);
}

} // namespace gr::sparsefusion::events
