#include "views/modulation.h"

#include "detection/periodogram.h"
#include "views/symbol_clock.h"
#include "views/tones.h"

#include <Eigen/Core>

#include <cmath>

namespace gr::sparsefusion::views {
namespace {

/// A pulse with fewer independent values is a mark of on-off keying, and one with fewer samples has
/// too few symbols to show a clock.
constexpr double fewest_independent = 64, fewest_samples = 384;

/// Of the power. PSK and QAM have no carrier.
constexpr double least_for_am = 0.5;

/// |E s⁴|². PSK with square pulses has FM's envelope, but 1 here, where FM has about 0.
constexpr double least_for_square_psk = 0.5;

/// No signal's kurtosis is under 1, and only bursts pass 2, so beyond these it is a poor estimate.
constexpr double least_kurtosis = 0.9, most_kurtosis = 10;

/// In independent values: the windows in which a frequency is measured, if there is no clock.
constexpr double tone_window = 2;

/// A signal that fills a small part of its passband, without the noise beside it; else nothing.
std::optional<baseband> narrowed(const prepared& signal)
{
    constexpr int cell = 4;                 // bins
    constexpr double heard = 2.5;           // times the noise: 4 dB
    constexpr double margin = 1.5;          // over the outermost cell that is heard
    constexpr double worthwhile = 0.5;      // of the passband: to keep more gains under 3 dB
    constexpr double most_oversampling = 4; // halving from there leaves at least 2
    constexpr double audible = 0.01;        // a smaller share of noise does no harm
    constexpr size_t shortest = 4 * spectrum_size;
    if (signal.noise < audible || signal.values.size() < shortest)
        return std::nullopt;
    const double floor =
        signal.noise * events::sum(signal.spectrum) * signal.resolution / spectrum_size;
    const auto is_heard = [&](int first) {
        return Eigen::ArrayXf::Map(&signal.spectrum[first], cell).mean() > heard * floor;
    };
    int reach = spectrum_size / 2;
    while (reach > 2 * cell && !is_heard(reach - cell) && !is_heard(spectrum_size - reach))
        reach -= cell;
    const double kept = 2 * margin * reach / spectrum_size; // of the rate
    if (kept * signal.resolution > worthwhile)
        return std::nullopt;

    const samples bins = padded_transform(signal.values);
    size_t size = bins.size();
    while (size > most_oversampling * kept * bins.size())
        size /= 2;
    samples inner(size);
    for (ptrdiff_t last = kept * bins.size() / 2, bin = -last; bin <= last; ++bin)
        inner[bin & (size - 1)] = bins[bin & (bins.size() - 1)] / float(bins.size());
    baseband result{ inverse_transform(inner), signal.rate * size / bins.size(), kept * signal.rate,
                     signal.noise * kept * signal.resolution };
    result.values.resize(signal.values.size() * size / bins.size());
    return result;
}

/// The power of the strongest line among the values, which is |E v|² once the carrier's offset is
/// taken out. Frames are short, so that the carrier may drift.
double line_power(samples values)
{
    constexpr int size = 128, reach = 2; // bins; the Hann window's main lobe
    thread_local events::periodogram welch(size);
    const double count = values.size(), power = events::sum(events::powers(values)) / count;
    values.resize(std::max<size_t>(values.size(), size));
    series spectrum(size);
    welch.measure(values.data(), 2 * values.size() / size - 1, spectrum.data());
    const auto top = std::max_element(spectrum.begin(), spectrum.end()) - spectrum.begin();
    double near = 0;
    for (auto bin = top - reach; bin <= top + reach; ++bin)
        near += spectrum[bin & (size - 1)];
    const double chance = (2.0 * reach + 1) / size;
    return power * std::max(near / std::max(events::sum(spectrum), 1e-30) - chance, 0.0) /
           (1 - chance);
}

/// The values a share `phase` of a symbol after the peaks of the clock's line, by Catmull-Rom
/// interpolation.
samples symbols_at(const samples& values, const line& clock, double phase)
{
    const double period = 1 / clock.frequency;
    samples symbols;
    for (double at = (2 + phase - std::arg(clock.amplitude) / (2 * M_PI)) * period;
         at + 3 < values.size(); at += period) {
        const sample* x = &values[static_cast<size_t>(at) - 1];
        const float t = at - std::floor(at);
        symbols.push_back(x[1] + 0.5F * t *
                                     (x[2] - x[0] +
                                      t * (2.0F * x[0] - 5.0F * x[1] + 4.0F * x[2] - x[3] +
                                           t * (3.0F * (x[1] - x[2]) + x[3] - x[0]))));
    }
    return symbols;
}

/// Circular noise adds nothing to E s² and E s⁴, and a known amount to the other moments.
std::array<double, 3> constellation_of(const stretch& signal, const line& clock)
{
    // Square pulses have the line's peaks at their edges. The middles always hold more power.
    samples symbols = symbols_at(signal.values, clock, 0),
            others = symbols_at(signal.values, clock, 0.5);
    const auto mean_power = [](const samples& values) {
        return events::sum(events::powers(values)) / values.size();
    };
    if (mean_power(others) > mean_power(symbols))
        symbols = std::move(others);
    const series power = events::powers(symbols);
    const double own = std::max(mean_power(symbols) - signal.noise, 1 - most_noise_in_views);
    std::array<double, 3> moments{ 0, 0, kurtosis(power, signal.noise, 1) };
    for (int squarings = 1; squarings <= 2; ++squarings) {
        for (sample& symbol : symbols)
            symbol *= symbol;
        moments[squarings - 1] = line_power(symbols) / std::pow(own, 1 << squarings);
    }
    return moments;
}

/// On-off keying has a carrier, or at least is off for long. Else brief gaps are a modulation's
/// dips.
std::vector<run> unbroken_runs(const prepared& signal, double carrier)
{
    constexpr double least_carrier = 0.12; // of the power
    constexpr double least_off = 0.5;      // of the time on; a Gaussian signal's dips take a third
    // In independent values. A longer gap than the second lies between packets, and says nothing.
    constexpr double longest_dip = 32, longest_space = 128;
    if (carrier > least_carrier ||
        gap_share(signal.pulses, longest_space * signal.resolution) > least_off)
        return signal.pulses;
    std::vector<run> runs;
    for (const run& next : signal.pulses)
        if (!runs.empty() && next.begin - runs.back().end < longest_dip * signal.resolution)
            runs.back().end = next.end;
        else
            runs.push_back(next);
    return runs;
}

void measure_interior(const prepared& signal, const run& pulse, double carrier, modulation& result)
{
    const stretch inner(signal, pulse);
    const double envelope =
        std::clamp(kurtosis(events::powers(inner.values), inner.noise, inner.resolution),
                   least_kurtosis, most_kurtosis);
    const tone_meter tones(inner.values);
    result.inside = { inner.width * signal.rate, envelope, carrier,
                      tones.kurtosis(tone_window * inner.resolution), inner.noise };
    const auto found = [&](clock_type clock, double rate) {
        result.clock = clock;
        result.symbol_rate = rate * signal.rate;
    };
    if (const auto rate = envelope > least_for_ofdm ? prefix_rate(inner) : std::nullopt)
        return found(clock_type::prefix, *rate);
    if (const auto rate = chirp_rate(inner))
        return found(clock_type::chirp, *rate);

    // A tone in a programme makes a line too, but no symbols stand behind it.
    const auto clock = envelope_clock(inner);
    const auto fsk_at = [&](const std::optional<line>& beat) {
        return beat ? tones.fsk_near(beat->frequency) : std::nullopt;
    };
    if (envelope <= most_for_fm)
        if (auto fsk = fsk_at(clock); fsk || (fsk = fsk_at(frequency_clock(inner)))) {
            result.inside->tones = fsk->kurtosis;
            return found(clock_type::symbols, fsk->rate);
        }
    if (!clock)
        return;
    const auto moments = constellation_of(inner, *clock);
    if (carrier < least_for_am && moments[2] < least_for_ofdm &&
        (envelope > most_for_fm || moments[1] > least_for_square_psk)) {
        result.constellation = moments;
        found(clock_type::symbols, clock->frequency);
    }
}

modulation measured(const prepared& signal)
{
    modulation result;
    const double carrier = std::clamp(line_share(signal.spectrum) / (1 - signal.noise), 0.0, 1.0);
    const std::vector<run> runs = unbroken_runs(signal, carrier);
    result.pulses = runs.size();
    result.passband = signal.passband;
    result.duration = signal.values.size() / signal.rate;
    const auto longest = std::max_element(runs.begin(), runs.end(), [](const run& a, const run& b) {
        return a.length() < b.length();
    });
    if (longest != runs.end() &&
        longest->length() > std::max(fewest_independent * signal.resolution, fewest_samples)) {
        result.longest = longest->length() / signal.resolution;
        measure_interior(signal, *longest, carrier, result);
    }
    if (result.symbol_rate)
        return result;
    if (const auto rate = keying_rate(runs, signal.resolution)) {
        result.clock = clock_type::keying;
        result.symbol_rate = *rate * signal.rate;
    }
    return result;
}

} // namespace

modulation measure_modulation(const prepared& signal)
{
    const auto narrow = narrowed(signal);
    return narrow ? measured(prepared(*narrow)) : measured(signal);
}

} // namespace gr::sparsefusion::views
