#include "views/tones.h"

#include <Eigen/Core>

#include <array>
#include <cmath>

namespace gr::sparsefusion::views {
namespace {

/// A kurtosis is then known to about 4%.
constexpr size_t most_windows = 384;

/// The places in a symbol that are tried.
constexpr int symbol_phases = 4;

} // namespace

tone_meter::tone_meter(const samples& values) : d_totals(values.size())
{
    std::complex<double> total;
    for (size_t t = 1; t < values.size(); ++t)
        d_totals[t] = total += values[t] * std::conj(values[t - 1]);
}

std::complex<double> tone_meter::turn(double start, double length) const
{
    const auto first = static_cast<size_t>(start);
    return d_totals[first + static_cast<size_t>(length)] - d_totals[first];
}

/// Of windows of `length` samples, one every `period` from `start` on.
tone_meter::moments tone_meter::moments_of(double start, double period, double length) const
{
    std::vector<double> tones;
    for (double at = start; at + length < d_totals.size() && tones.size() < most_windows;
         at += period)
        tones.push_back(std::arg(sample(turn(at, length))));
    if (tones.empty())
        return { INFINITY, 0 };
    auto z = Eigen::ArrayXd::Map(tones.data(), tones.size());
    z -= z.mean();
    const double variance = z.square().mean() + 1e-30;
    z /= std::sqrt(variance);
    return { std::max(z.square().square().mean() - std::norm(z.cube().mean()), 1.0), variance };
}

double tone_meter::kurtosis(double length) const
{
    return moments_of(0, std::max(1.0 * d_totals.size() / most_windows, length), std::ceil(length))
        .kurtosis;
}

/// How much the changes of tone keep to one place in a period: up to 2/3 at the symbol rate and at
/// its harmonics, and next to nothing at a part of it.
double tone_meter::transition_depth(double rate) const
{
    const double period = 1 / rate, length = std::ceil(period / 2);
    std::array<double, symbol_phases> changes{};
    for (size_t n = 0; n < most_windows && (n + 1) * period + 2 * length < d_totals.size(); ++n)
        for (int phase = 0; phase < symbol_phases; ++phase) {
            const double at = (n + 1.0 * phase / symbol_phases) * period;
            const auto change = turn(at + length, length) * std::conj(turn(at, length));
            changes[phase] += 1 - change.real() / std::sqrt(std::norm(change) + 1e-30);
        }
    return std::hypot(changes[0] - changes[2], changes[1] - changes[3]) /
           (changes[0] + changes[1] + changes[2] + changes[3] + 1e-30);
}

std::optional<tone_meter::fsk> tone_meter::fsk_near(double line_rate) const
{
    // The lowest rate that the changes keep to. A preamble's line may lie at half of it.
    constexpr std::array factors{ 1 / 4.0, 1 / 3.0, 1 / 2.0, 1.0, 2.0 };
    constexpr double least_depth = 0.7; // of the deepest
    constexpr double nyquist = 0.5;
    std::array<double, factors.size()> depths{};
    for (size_t n = 0; n < factors.size(); ++n)
        depths[n] = factors[n] * line_rate < nyquist ? transition_depth(factors[n] * line_rate) : 0;
    size_t chosen = 0;
    while (depths[chosen] < least_depth * *std::max_element(depths.begin(), depths.end()))
        ++chosen;
    const double period = 1 / (factors[chosen] * line_rate);

    // FSK holds a tone in each symbol's middle, and passes between tones at its ends. A programme
    // is alike throughout, and square PSK has no tones but at the ends.
    constexpr double most_for_tones = 2.4; // evenly used tones have under 1.8, a programme about 3
    constexpr double least_opening = 1.2;  // ends over middles: 2 for two tones, 1.4 for four
    constexpr double clear_depth = 0.3;    // chance gives 0.1 in 50 symbols
    constexpr double least_kept = 0.25;    // of the variance; FSK keeps half at the ends
    moments middles{ INFINITY, 0 };
    double most_kurtosis = 0, least_variance = INFINITY;
    for (int phase = 0; phase < symbol_phases; ++phase) {
        const moments tones =
            moments_of(phase * period / symbol_phases, period, std::ceil(period / 2));
        middles = tones.kurtosis < middles.kurtosis ? tones : middles;
        most_kurtosis = std::max(most_kurtosis, tones.kurtosis);
        least_variance = std::min(least_variance, tones.variance);
    }
    const bool has_symbols =
        depths[chosen] > clear_depth || most_kurtosis > least_opening * middles.kurtosis;
    if (!has_symbols || middles.kurtosis > most_for_tones ||
        least_variance < least_kept * middles.variance)
        return std::nullopt;
    return fsk{ 1 / period, middles.kurtosis };
}

} // namespace gr::sparsefusion::views
