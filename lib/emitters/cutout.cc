#include "emitters/cutout.h"

#include "detection/bursts.h"
#include "emitters/main_lobes.h"
#include "kernels/combine.h"
#include "support/row_pointers.h"

#include <volk/volk.h>

#include <utility>

namespace gr::sparsefusion::events {
namespace {

/// In Hz. The first passes pulses of 50 µs, and models have learnt through it. The second also
/// passes a carrier's sidebands of speech and music.
constexpr double least_viewed_half_width = 12e3, least_signal_half_width = 16e3;

/// Half widths, as shares of the bandwidth: the usual one, and the least beside a neighbour.
constexpr double viewed_half_width = 0.75, tightest_half_width = 0.55;

/// The signal's filter is this much wider than what holds 99% of its power.
constexpr double signal_margin = 1.25;

/// A filter for more than this share of the band would take out under 2 dB of noise, so there is
/// none unless a neighbour calls for it.
constexpr double widest_filter = 0.65;

/// In bins. The filter's response in time is then short beside a frame.
constexpr int slope_bins = 4;

/// A filter has at least so many bins, so that its slopes take no more than a quarter of them.
constexpr double least_filter_bins = 8 * slope_bins;

/// As a share of a transmission's time. A neighbour that is on for less narrows no filter.
constexpr double neighbours_share = 0.25;

/// As a share of a stream. What lasts so long, but for its edges' errors, never stopped.
constexpr double whole_stream = 0.98;

/// In Hz: offsets are rounded to it, so that adding a radio's frequency is exact.
constexpr double offset_step = 0.125;

/// Interference under this power ratio to the noise is not worth a null.
constexpr double least_interference = 0.1;

/// sin² of the angle between two columns, under which no null fits between them.
constexpr double least_misalignment = 0.005;

/// Independent values by which an interferer's ramps and ringing outlast its edges.
constexpr double ringing = 6;

/// A stretch of samples with one set of weights.
struct stretch {
    int64_t end;
    spatial_vector weights;
    double residual; ///< as a ratio to a channel's noise
};

class cutter
{
public:
    cutter(const block& now, const track& ended, const tracker& others)
        : d_now(now), d_ended(ended), d_others(others.during(now, ended.when, ended.id))
    {
    }

    /// The half width in bins that the views are given.
    double viewed_width(const occupancy& place) const
    {
        return std::max(viewed_half_width * place.width,
                        least_viewed_half_width / d_now.pause.bin_width);
    }

    passband whole_filter(const occupancy& place, double oversampling) const
    {
        const double occupied = std::max(place.centre - d_ended.place.occupied.begin,
                                         d_ended.place.occupied.end - place.centre);
        return filter(std::lround(place.centre),
                      std::max({ signal_margin * occupied, viewed_width(place),
                                 least_signal_half_width / d_now.pause.bin_width }),
                      occupied, oversampling);
    }

    /// A filter of the `wanted` half width in bins, or down to `least` where a neighbour is in the
    /// way. Its rate is at least `oversampling` times its width.
    passband filter(int64_t centre, double wanted, double least, double oversampling) const
    {
        bool has_neighbour = false;
        for (const track* other : d_others) {
            const span core = other->place.core.beside(d_ended.place.core, d_now.bins());
            if (level_tolerance * other->level > d_ended.level &&
                core.gap_to(d_ended.place.core) >= 0 &&
                other->when.within(d_ended.when).length() >
                    neighbours_share * d_ended.when.length()) {
                wanted =
                    std::min<double>(wanted, core.gap_to({ centre, centre + 1 }) - slope_bins + 1);
                has_neighbour = true;
            }
        }
        const double half_width = std::max(wanted, least);
        const span flat = span{ centre, centre + 1 }.widened(std::lround(half_width));
        const bool passes_all = !has_neighbour && flat.length() > widest_filter * d_now.bins();
        return { d_now.past, passes_all ? span{ 0, d_now.bins() } : flat, slope_bins,
                 std::max(2 * half_width * oversampling, least_filter_bins) };
    }

    /// The weights for each part of `when`, against the interference in `bins`.
    std::vector<stretch> schedule(const span& bins, const span& when) const
    {
        if (d_ended.separated)
            return { { when.end, {}, d_ended.separated->noise_gain } };
        const double noise = sum_in(d_now.floor, bins);
        struct presence {
            const response* heard;
            span when;
            double power;
            bool is_own;
        };
        std::vector<presence> all, active;
        for (const fragment& own : d_ended.fragments)
            if (level_tolerance * own.level > d_ended.level || &own == &d_ended.fragments.front())
                all.push_back({ &own.heard, own.when, own.level / noise, true });
        const presence first = all.front();
        for (const track* other : d_others)
            if (misalignment(other->heard.direction, d_ended.heard.direction) > least_misalignment)
                for (const fragment& piece : other->fragments)
                    if (const span on =
                            piece.when.widened(d_now.samples_for(bins.length(), ringing));
                        on.gap_to(when) < 0)
                        if (const double power =
                                piece.level * piece.place.share_in(bins, d_now.bins()) / noise;
                            power > least_interference)
                            all.push_back({ &piece.heard, on, power, false });
        std::stable_sort(all.begin(), all.end(), [](const presence& a, const presence& b) {
            return a.when.begin < b.when.begin;
        });

        std::vector<stretch> result;
        presence own = first;
        spatial_vector reference = d_ended.heard.direction; // keeps the phase from jumping
        auto next = all.begin();
        for (int64_t time = when.begin; time < when.end; time = result.back().end) {
            for (; next != all.end() && next->when.begin <= time; ++next)
                (next->is_own ? own : active.emplace_back()) = *next;
            const auto is_over = [&](const presence& other) { return other.when.end <= time; };
            active.erase(std::remove_if(active.begin(), active.end(), is_over), active.end());

            int64_t end = next != all.end() ? std::min(next->when.begin, when.end) : when.end;
            interference others(d_now.past.channels());
            for (const presence& other : active) {
                others.add(*other.heard, other.power);
                end = std::min(end, other.when.end);
            }
            const auto [weights, residual] = others.beam_for(*own.heard, own.power);
            const std::complex<double> turn =
                std::polar(1.0, std::arg(own.heard->direction.dot(reference)));
            reference = own.heard->direction * turn;
            result.push_back({ end, weights * turn, residual });
        }
        return result;
    }

    /// The signal's values, and in `residual` their mean ratio of noise to a channel's.
    matrix<sample> combine(const passband& filter, const span& when, double gain,
                           double& residual) const
    {
        if (d_ended.separated) {
            residual = d_ended.separated->noise_gain;
            return d_ended.separated->through(filter, when) * gain;
        }
        return combine(tune(d_now.past, filter, when), filter, when, gain, residual);
    }

    /// The same from the channels' `rows` through that filter.
    matrix<sample> combine(const matrix<sample>& rows, const passband& filter, const span& when,
                           double gain, double& residual) const
    {
        const span open = span{ 0, std::lround(filter.noise_width()) };
        matrix<sample> result(1, rows.cols());
        int64_t done = 0;
        residual = 0;
        for (const stretch& part :
             schedule(open.shifted(filter.centre() - open.length() / 2), when)) {
            const int64_t count = filter.values_for({ when.begin, part.end }).length() - done;
            const beam weights = d_now.beam_of(part.weights * gain);
            sample* output = result.data() + done;
            kernels::combine<sample>(weights.data(), kernels::rows_of(rows.middleCols(done, count)),
                                     rows.rows(), &output, 1, count);
            residual += part.residual * count / rows.cols();
            done += count;
        }
        return result;
    }

    /// At most `most` values, with `offset` bins from the filter's centre moved to 0 Hz.
    baseband extract(const passband& filter, span when, double offset, double gain,
                     size_t most) const
    {
        const int64_t step = filter.decimation;
        when.end =
            std::min<int64_t>(when.end, when.begin + std::min<size_t>(most, when.length()) * step);
        double residual = 0;
        const matrix<sample> values = combine(filter, when, gain, residual);

        baseband result;
        result.values.resize(values.cols());
        sample phase = 1;
        const sample turn(std::polar(1.0, -2 * M_PI * offset / filter.bins.length()));
        volk_32fc_s32fc_x2_rotator_32fc(result.values.data(), values.data(), turn, &phase,
                                        result.values.size());

        result.rate = d_now.pause.sample_rate / step;
        result.passband = std::min(filter.noise_width() * d_now.pause.bin_width, result.rate);
        result.noise = residual * d_now.noise_in(filter) * gain * gain;
        return result;
    }

    /// Within the bandwidth, after separation.
    double snr(double power, const occupancy& place) const
    {
        const span band = place.core.length() < d_now.bins() ? place.core : span{ 0, d_now.bins() };
        double residual = 0;
        int64_t time = d_ended.when.begin;
        for (const stretch& part : schedule(band, d_ended.when))
            residual +=
                part.residual * (part.end - std::exchange(time, part.end)) / d_ended.when.length();
        return power / (residual * sum_in(d_now.floor, band) / band.length() * place.width);
    }

private:
    const block& d_now;
    const track& d_ended;
    std::vector<const track*> d_others; ///< those that were on at some time during it
};

} // namespace

passband signal_filter(const block& now, const track& heard, const tracker& others)
{
    return cutter(now, heard, others).whole_filter(heard.place, 1);
}

matrix<sample> beamed(const block& now, const track& heard, const tracker& others,
                      const scene& tuned, const span& when)
{
    block scaled = now; // the rows have had the gains already
    scaled.gains.setOnes();
    double residual = 0;
    return cutter(scaled, heard, others)
        .combine(tuned.rows, *tuned.filter, when, std::sqrt(now.noise_in(*tuned.filter)), residual);
}

transmission cut_out(const block& now, const track& ended, const tracker& others,
                     const finder_settings& settings)
{
    const cutter cut(now, ended, others);
    const occupancy place = main_lobes(now, ended);
    const double bin_width = now.pause.bin_width;
    const passband viewed = cut.filter(std::lround(place.centre), cut.viewed_width(place),
                                       tightest_half_width * place.width, 2);
    const passband whole = cut.whole_filter(place, signal_margin);

    // All its signals have a value at the first sample.
    const int64_t step = std::max({ viewed.decimation, whole.decimation,
                                    ended.separated ? ended.separated->filter.decimation : 1 });
    const span when{ ended.when.begin / step * step, ended.when.end };
    const spatial_vector response = ended.heard.direction.cwiseQuotient(now.gains);
    const double gain = response.norm() / std::sqrt(response.size()); // to the channels' mean level
    const double power = ended.power(now.pause.keying_gap());

    transmission result;
    result.first = when.begin;
    result.length = when.length();
    const double offset = std::remainder(place.centre - now.bins() / 2.0, now.bins()) * bin_width;
    result.offset = std::round(offset / offset_step) * offset_step;
    result.bandwidth = place.width * bin_width;
    result.power = power * gain * gain;
    result.snr = cut.snr(power, place);
    for (const std::complex<double> value : response)
        result.response.push_back(value / response.norm());
    result.response_variance = ended.heard.variance();
    result.is_crowded = std::any_of(ended.fragments.begin(), ended.fragments.end(),
                                    [](const fragment& each) { return each.is_crowded; });

    const auto extract = [&](const passband& filter, size_t most) {
        const double detuning = std::remainder(
            result.offset / bin_width + now.bins() / 2.0 - filter.centre(), now.bins());
        return cut.extract(filter, when, detuning, gain, most);
    };
    if (settings.keep_signals)
        result.signal = extract(whole, SIZE_MAX);
    const bool is_the_same = settings.keep_signals && whole == viewed &&
                             result.signal.values.size() <= settings.most_viewed;
    if (settings.most_viewed > 0)
        result.viewed = is_the_same ? result.signal : extract(viewed, settings.most_viewed);
    const bool spans_stream =
        now.fresh.end == now.past.received() && when.length() > whole_stream * now.past.received();
    result.signal.is_continuous = result.viewed.is_continuous = ended.continues || spans_stream;
    return result;
}

} // namespace gr::sparsefusion::events
