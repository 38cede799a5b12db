#include "detection/kinship.h"

#include "detection/profile.h"

#include <cmath>
#include <optional>

namespace gr::sparsefusion::events {
namespace {

/// How much weaker a track must be to pass for a harmonic by its timing alone. Even a receiver that
/// clips everything leaves the third 9.5 dB down. Long signals are given the benefit of the doubt.
float harmonic_under(const track& strong) { return strong.when.length() < 80 ? 6 : 40; }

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

/// The start of a track through a filter. Powers are in units of `unit`, so that their squares
/// cannot overflow.
struct closeup {
    samples values;
    series power; ///< less the noise
    float noise;

    closeup(const history& past, tuner& tune, const channel& filter, const span& slices, float unit)
        : values(tune.extract(past, past.samples_of(slices), filter, 4096)),
          noise(past.floor(slices.begin) * tune.noise_width(filter) / unit)
    {
        const float scale = 1 / std::sqrt(unit);
        for (sample& value : values) {
            value *= scale;
            power.push_back(std::norm(value) - noise);
        }
    }

    /// The sum of the squared powers, less what the noise adds to it.
    double squares() const
    {
        return dot(power, power) - noise * (2 * sum(power) + noise * power.size());
    }

    /// The power times the sine of the turn per sample: a frequency that is 0 in silence.
    series turning() const
    {
        series result(values.size());
        for (size_t i = 1; i < values.size(); ++i)
            result[i] = std::imag(values[i] * std::conj(values[i - 1]));
        return smoothed(result, 4);
    }
};

/// Whether `effect` falls silent between the pulses of `cause`. Nothing if that is unclear, as when
/// there are no pulses.
std::optional<bool> shares_pulses(const closeup& effect, const closeup& cause)
{
    const series power = smoothed(cause.power, 6);
    const float off_level = quantile(power, 0.98) / 16;
    double on = 0, off = 0, off_count = 0;
    for (size_t i = 0; i < power.size(); ++i) {
        (power[i] < off_level ? off : on) += effect.power[i];
        off_count += power[i] < off_level;
    }
    if (off_count < 0.15 * power.size())
        return std::nullopt;
    on /= power.size() - off_count;
    off /= off_count;
    if (on > 0.5 * effect.noise && off < 0.25 * on)
        return true;
    return off > effect.noise && off > 0.6 * on ? std::optional(false) : std::nullopt;
}

/// Whether `effect` moves in frequency, or comes and goes, as `cause` moves in frequency. Nothing
/// if that is unclear, as when it stays on one.
std::optional<bool> shares_modulation(const closeup& effect, const closeup& cause)
{
    const series moves = cause.turning();
    const double mean = sum(moves) / moves.size(), power = sum(cause.power) / moves.size();
    if (dot(moves, moves) / moves.size() - mean * mean < 0.03 * power * power)
        return std::nullopt;
    const double likeness = std::max(std::abs(correlation(moves, effect.turning())),
                                     std::abs(correlation(moves, smoothed(effect.power, 4))));
    if (likeness > 0.45)
        return true;
    const bool is_clear = sum(effect.power) > 3 * effect.noise * moves.size();
    return is_clear && likeness < 0.15 ? std::optional(false) : std::nullopt;
}

/// Whether the samples show the weak track to be made of the strong one, if they can.
std::optional<bool> is_made_of(const history& past, tuner& tune, const track& weak,
                               const track& strong)
{
    const span both = weak.when.within(strong.when.widened(-1));
    if (both.length() < 2)
        return std::nullopt;
    const double half_width =
        std::max(10.0, std::max(strong.where.width(), weak.where.width()) / 2.0 + 4);
    // A filter this wide may let the strong track through.
    if (weak.where.gap_to(strong.where, past.bins()) + weak.where.width() / 2.0 < half_width &&
        strong.where.width() > 20)
        return std::nullopt;
    const closeup cause(past, tune, { strong.where.centre(), half_width }, both, strong.strongest);
    const closeup effect(past, tune, { weak.where.centre(), half_width }, both, weak.strongest);
    const auto pulses = shares_pulses(effect, cause);
    return pulses ? pulses : shares_modulation(effect, cause);
}

/// Whether two tones avoid each other and yet sum to a steady power, which pulses that miss each
/// other by chance do not. Each is compared with its mean over `length` values, which leaves out
/// the longer pauses that both share.
bool take_turns(const closeup& a, const closeup& b, double length)
{
    const series a_mean = smoothed(a.power, length), b_mean = smoothed(b.power, length);
    const double together = dot(a.power, b.power), means_together = dot(a_mean, b_mean);
    const double squares = a.squares() + b.squares() + 2 * together;
    const double a_by_mean = dot(a.power, a_mean), b_by_mean = dot(b.power, b_mean);
    return together < 0.5 * means_together &&
           means_together > 0.45 * std::sqrt(a_by_mean * b_by_mean) &&
           a_by_mean + b_by_mean + 2 * means_together > 0.75 * squares;
}

} // namespace

bool is_byproduct(const history& past, tuner& tune, const track& weak, const track& strong)
{
    if (3 * weak.strongest > strong.strongest ||
        weak.when.within(strong.when.widened(2)).length() == 0)
        return false;
    const int gap = weak.where.gap_to(strong.where, past.bins());
    // Only a narrow burst on a wide and steady signal can be made out inside a stronger one.
    if (gap < -2 && strong.lies_under(weak) && !last_equally_long(weak, strong))
        return false;
    if (gap < -2 && 5 * weak.when.within(strong.when.widened(1)).length() >= 4 * weak.when.length())
        return true;
    const bool is_near = gap <= std::max(sideband_reach, strong.where.width() / 2);
    if ((is_near || 8 * weak.strongest < strong.strongest) && is_click_at_an_edge(weak, strong))
        return true;

    const series effect = past.trace(weak.when.widened(1), weak.where);
    const series cause = dilated(past.trace(weak.when.widened(1), strong.where));
    // The clicks of the fastest keying that fits the strong band, falling as 1/f².
    const float from = std::max(gap, 0) + strong.where.width() / 2.0F;
    const float clicks =
        0.05F * strong.where.width() * (1 / from - 1 / (from + weak.where.width()));
    if (share_explained(effect, cause, clicks) > 0.8)
        return true;
    if (share_explained(effect, cause, 2) < 0.8)
        return false;

    // Harmonics of a high order resemble their source too little to be told by the samples.
    const auto is_made = gap > 0 ? is_made_of(past, tune, weak, strong) : std::nullopt;
    if (is_made && (*is_made || 200 * weak.strongest > strong.strongest))
        return *is_made;
    const bool is_faint = is_near || (harmonic_under(strong) * weak.strongest < strong.strongest &&
                                      is_seen_off(past, strong));
    return is_faint && (last_equally_long(weak, strong) ||
                        share_explained(effect, cause, 5 * usual_gain(past, weak, strong)) > 0.8);
}

bool is_piece_of(const track& piece, const track& whole, int bins)
{
    if (piece.strongest > 4 * whole.strongest || whole.strongest > 4 * piece.strongest)
        return false;
    const int gap = piece.where.gap_to(whole.where, bins);
    const int narrower = std::min(piece.where.width(), whole.where.width());
    const bool overlaps = -2 * gap > narrower;
    // Strictly periodic keying has a comb for a spectrum, with teeth that no filter could part.
    if (last_equally_long(piece, whole))
        return overlaps || (gap <= 2 && narrower <= 6);
    return overlaps && !whole.is_steady() && !piece.lies_under(whole) &&
           piece.when.within(whole.when.widened(1)).length() == piece.when.length();
}

bool are_tones_of_one_signal(const history& past, tuner& tune, const track& a, const track& b)
{
    const span both = a.when.within(b.when);
    if (both.length() + 2 < 0.5 * a.when.joined(b.when).length() || both.length() == 0 ||
        a.where.gap_to(b.where, past.bins()) > widest_shift ||
        std::max(a.strongest, b.strongest) > 20 * std::min(a.strongest, b.strongest))
        return false;

    const int one = summit(past, a), other = summit(past, b);
    const double shift = std::abs(std::remainder(one - other, past.bins()));
    if (shift < 4)
        return false;
    const double half_width = std::min(0.4 * shift, a.where.width() + b.where.width() + 8.0);
    const closeup first(past, tune, { 1.0 * one, half_width }, both, a.strongest);
    const closeup second(past, tune, { 1.0 * other, half_width }, both, a.strongest);
    // The long means suit slow symbols, and the brief ones short packets.
    return take_turns(first, second,
                      2.0 * past.slice_length() / tune.decimation({ 0, half_width })) ||
           take_turns(first, second, 256) || take_turns(first, second, 64);
}

} // namespace gr::sparsefusion::events
