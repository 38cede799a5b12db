#include "views/symbol_clock.h"

#include <Eigen/Core>
#include <volk/volk.h>

#include <cmath>

namespace gr::sparsefusion::views {
namespace {

/// A longer stretch shows its clock no better, and would only cost time.
constexpr size_t longest_stretch = 1 << 14;

/// Fewer symbols show no clock.
constexpr double fewest_symbols = 20;

double mean_of(const series& values, ptrdiff_t first, ptrdiff_t count)
{
    double total = 0;
    for (ptrdiff_t i = first; i < first + count; ++i)
        total += values[i & (values.size() - 1)];
    return total / count;
}

/// The spectrum times √S / (S + N): flat where the signal S stands above the noise N, and falling
/// where it does not. S is taken in cells, and the gain runs straight between them.
samples whitened(const stretch& signal)
{
    constexpr double cells_per_passband = 48; // several across a roll-off
    constexpr double fewest_bins = 8;         // in a cell, for a power good to about 1 dB
    constexpr double deepest = 1e-3;          // of the peak: no gain is over 30 dB
    const auto size = static_cast<ptrdiff_t>(signal.bins.size());
    const ptrdiff_t cell = std::max(size / signal.resolution / cells_per_passband, fewest_bins);
    const ptrdiff_t reach =
        std::min<ptrdiff_t>(std::ceil(0.5 * size / signal.resolution / cell), size / 2 / cell);
    std::vector<double> gains;
    for (ptrdiff_t n = -reach; n <= reach; ++n)
        gains.push_back(mean_of(signal.bin_powers, n * cell - cell, 2 * cell));
    const double floor =
        std::max(signal.noise_per_bin, deepest * *std::max_element(gains.begin(), gains.end()));
    for (double& gain : gains) {
        const double above = std::max(gain - signal.noise_per_bin, 0.0);
        gain = std::sqrt(above / size) / (above + floor);
    }
    samples bins(size);
    for (ptrdiff_t n = 0; n < 2 * reach; ++n) {
        const float start = gains[n], slope = (gains[n + 1] - gains[n]) / cell;
        for (ptrdiff_t i = 0; i < cell; ++i) {
            const ptrdiff_t bin = ((n - reach) * cell + i) & (size - 1);
            bins[bin] = signal.bins[bin] * (start + slope * i);
        }
    }
    return inverse_transform(bins);
}

/// The fundamental of the strongest line that could be the signal's clock.
std::optional<line> clock_in(samples rhythm, const stretch& signal)
{
    // The signal's width, in symbol rates: GMSK has 0.65, and FSK with an index of 36 the most.
    constexpr double narrowest = 0.4, widest = 64;
    constexpr double fastest = 1.2; // passbands: Nyquist's limit is 1, and the filter has skirts
    constexpr int most_harmonics = 8;
    const double lowest = std::max(fewest_symbols / rhythm.size(), signal.width / widest);
    const line_detector lines(std::move(rhythm));
    const auto strongest =
        lines.strongest(lowest, std::min(signal.width / narrowest, fastest / signal.resolution));
    if (!strongest)
        return std::nullopt;
    for (int harmonic = most_harmonics; harmonic > 1; --harmonic)
        if (const double rate = *strongest / harmonic; rate > lowest && lines.has_line_at(rate))
            return lines.refined(rate);
    return lines.refined(*strongest);
}

/// The median phase of short sums, which the few blocks that hold a jump do not move.
double median_phase(const samples& turns, size_t block, double about)
{
    const sample back = std::polar(1.0F, float(-about));
    series phases;
    for (size_t first = 0; first + block <= turns.size(); first += block)
        phases.push_back(std::arg(Eigen::ArrayXcf::Map(&turns[first], block).sum() * back));
    return about + events::quantile(phases, 0.5);
}

/// Whether each quarter of `turns` has the whole's `phase`: a chirp is straight, a siren's wail
/// not.
bool is_straight(const samples& turns, size_t block, double phase)
{
    constexpr double tolerance = 0.15; // of the slope; half a wail bends by a quarter or more
    const size_t quarter = turns.size() / 4;
    for (size_t first = 0; first < 4 * quarter; first += quarter) {
        const samples part(turns.data() + first, turns.data() + first + quarter);
        if (std::abs(median_phase(part, std::min(block, quarter), phase) / phase - 1) > tolerance)
            return false;
    }
    return true;
}

/// The lag at which the autocorrelation peaks, beyond its main lobe.
size_t echo_lag(const stretch& signal)
{
    // A taper over the band keeps the main lobe's ripples down.
    const auto size = static_cast<ptrdiff_t>(signal.bins.size());
    const ptrdiff_t middle = std::lround(signal.centre * size),
                    reach = std::min(signal.width, 1.0) * size / 2;
    samples tapered(size);
    for (ptrdiff_t i = 1 - reach; i < reach; ++i) {
        const ptrdiff_t bin = (middle + i) & (size - 1);
        tapered[bin] = signal.bin_powers[bin] * (1 - std::norm(float(i) / reach));
    }
    const series strengths = events::powers(inverse_transform(tapered));
    constexpr double fewest_carriers = 8, fewest_prefixes = 4;
    const size_t last = signal.values.size() / fewest_prefixes,
                 first = std::min<double>(fewest_carriers / signal.width, last);
    return std::max_element(strengths.begin() + first, strengths.begin() + last + 1) -
           strengths.begin();
}

} // namespace

stretch::stretch(const prepared& signal, const run& pulse) : resolution(signal.resolution)
{
    const size_t first = std::ceil(pulse.begin + resolution), end = pulse.end - resolution;
    values.assign(&signal.values[first],
                  &signal.values[first] + std::min(end - first, longest_stretch));
    auto all = Eigen::VectorXcf::Map(values.data(), values.size());
    const double power = std::max<double>(all.squaredNorm() / values.size(), 1e-30);
    all *= float(1 / std::sqrt(power));
    noise = std::min(signal.noise / power, most_noise_in_views);
    bins = padded_transform(values);
    bin_powers = events::powers(bins);
    noise_per_bin = noise * values.size() * resolution;

    const auto size = static_cast<ptrdiff_t>(bins.size());
    const ptrdiff_t reach = (size - 1) / resolution / 2;
    double total = 0, moment = 0, inertia = 0;
    for (ptrdiff_t bin = -reach; bin <= reach; ++bin) {
        const double above = bin_powers[bin & (size - 1)] - noise_per_bin;
        total += above;
        moment += above * bin;
        inertia += above * bin * bin;
    }
    total = std::max(total, 1.0);
    centre = std::clamp(moment / total / size, -0.5, 0.5);
    width = std::min(
        std::sqrt(12 * std::max(inertia / total - std::norm(moment / total), 1.0)) / size, 1.0);
}

std::optional<line> envelope_clock(const stretch& signal)
{
    samples flat = whitened(signal);
    flat.resize(signal.values.size());
    volk_32fc_x2_multiply_conjugate_32fc(flat.data(), flat.data(), flat.data(), flat.size());
    return clock_in(std::move(flat), signal);
}

std::optional<line> frequency_clock(const stretch& signal)
{
    // Over this lag the phase turns by about a radian rms, which stands well above the noise.
    constexpr double lag_by_width = 0.5;
    const size_t lag = std::clamp(lag_by_width / signal.width, 1.0, signal.values.size() / 4.0);
    samples turns = lag_product(signal.values, lag);
    const sample back = sample(std::polar(1.0, -2 * M_PI * signal.centre * lag));
    for (sample& turn : turns)
        turn = std::norm((turn * back).imag()) / (std::norm(turn) + 1e-20F);
    return clock_in(std::move(turns), signal);
}

std::optional<double> chirp_rate(const stretch& signal)
{
    constexpr double least_coherence = 0.45; // jumps between symbols, and noise, take the rest
    constexpr double least_phase = 0.3;      // radians; an alternating tone or BPSK gives 0 or π
    constexpr double longest_lag = 64;       // resolutions, for a sweep of 2¹⁵ chips
    constexpr double few_sweeps = 3;         // over more, a wail's rises and falls cancel
    constexpr double square_tolerance = 0.5; // of the phase; one that grows as the lag is 1 off
    constexpr double least_sweep = 0.25;     // of the passband; a carrier's drift is narrower
    constexpr size_t fewest_lags = 8;        // in the stretch, of which the last step takes 4
    double earlier = 0;
    for (size_t lag = std::ceil(signal.resolution);
         lag < longest_lag * signal.resolution && fewest_lags * lag < signal.values.size();
         lag *= 2) {
        const samples product = lag_product(signal.values, lag);
        sample total;
        volk_32fc_x2_conjugate_dot_prod_32fc(&total, &product[lag], product.data(),
                                             product.size() - lag);
        if (std::abs(total) <
            least_coherence * std::pow(1 - signal.noise, 2) * (product.size() - lag))
            break;
        const double phase = std::arg(total);
        if (std::abs(phase) < least_phase) {
            earlier = phase;
            continue;
        }
        if (std::abs(4 * earlier / phase - 1) >
            square_tolerance) // it must grow as the lag's square
            break;
        lag *= 2;
        const samples turns = lag_product(lag_product(signal.values, lag), lag);
        const double exact = median_phase(turns, lag, 4 * phase);
        const double rate = std::abs(exact) / (2 * M_PI * lag * lag) / signal.width;
        if (rate * signal.values.size() < few_sweeps && !is_straight(turns, lag, exact))
            break;
        return rate > 0 && signal.width * signal.resolution > least_sweep ? std::optional(rate)
                                                                          : std::nullopt;
    }
    return std::nullopt;
}

std::optional<double> prefix_rate(const stretch& signal)
{
    constexpr double longest_prefix = 0.6; // of the useful part
    const size_t useful = echo_lag(signal);
    const line_detector lines(lag_product(signal.values, useful));
    // Its harmonics lie too close to tell the floor, but a Gaussian signal's is known.
    const auto peak = lines.strongest(1 / (useful * (1 + longest_prefix)), 1.0 / useful, 0);
    const line found = lines.refined(peak.value_or(0));
    const double contrast = std::norm(found.amplitude) * signal.values.size() * signal.width;
    const bool fits = found.frequency * useful * (1 + longest_prefix) > 1;
    return fits && contrast > line_detector::expected_contrast ? std::optional(found.frequency)
                                                               : std::nullopt;
}

std::optional<double> keying_rate(const std::vector<run>& pulses, double resolution)
{
    constexpr size_t fewest_pulses = 8, most_pulses = 256;
    constexpr int most_symbols = 8;         // in a period; a longer one is a pause
    constexpr double slack = 0.12;          // of a symbol
    constexpr double least_share = 0.85;    // of the periods; chance fits a quarter
    constexpr double short_quantile = 0.15; // the shortest period that is no glitch
    constexpr int most_parts = 3;           // its symbols: 2 for Manchester, 3 for pulse widths
    constexpr double shortest_symbol = 2;   // independent values, as the envelope is smoothed
    if (pulses.size() < fewest_pulses)
        return std::nullopt;
    for (const auto edge : { &run::begin, &run::end }) {
        series periods;
        for (size_t i = 1; i < std::min(pulses.size(), most_pulses); ++i)
            periods.push_back(pulses[i].*edge - pulses[i - 1].*edge);
        const double shortest = events::quantile(periods, short_quantile);
        for (int parts = 1; parts <= most_parts && shortest / parts > shortest_symbol * resolution;
             ++parts) {
            const double symbol = shortest / parts;
            double tried = 0, fitting = 0, symbols = 0, time = 0;
            for (const double period : periods) {
                const double count = std::round(period / symbol);
                tried += count <= most_symbols;
                if (count <= most_symbols && std::abs(period / symbol - count) < slack) {
                    fitting += 1;
                    symbols += count;
                    time += period;
                }
            }
            if (fitting > least_share * tried && 2 * fitting > periods.size())
                return symbols / time;
        }
    }
    return std::nullopt;
}

} // namespace gr::sparsefusion::views
