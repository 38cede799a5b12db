#include "separation/tracking/source_memory.h"

#include <algorithm>
#include <cmath>

namespace gr::sparsefusion {
namespace {

/// The samples that are averaged: enough to outlast a confusion of two sources.
constexpr double remembered_samples = 32768;

/// A track takes up to so many samples to settle, and its first features may be a mixture's.
constexpr double young_samples = 8192;

/// Spectra nearer to white than this squared distance have no shape to compare.
constexpr double nearly_white = 0.05;

/// The differences that count as 1: of kurtosis, and of level in dB.
constexpr double kurtosis_unit = 2;
constexpr double level_unit = 50;

/// The least variance of the spectrum's features, and of the other two. Those follow the fading, so
/// their errors last, and must not pass for evidence that grows.
constexpr double least_shape_variance = 0.002;
constexpr double least_fading_variance = 0.02;

} // namespace

// Noise shrinks a whole autocorrelation alike, so only its direction is kept. The level is
// E|y|⁴ / E|y|², which does not depend on how much of the stretch a burst fills.
source_features::source_features(const signature& signal, double power) : length(signal.length)
{
    const double scale = 1 / std::sqrt(2 * (signal.distance_to({}) + nearly_white));
    for (size_t k = 0; k < signature::lags.size(); ++k)
        values.segment<2>(2 * k) << scale * signal.autocorrelation[k].real(),
            scale * signal.autocorrelation[k].imag();
    values.tail<2>() << std::min(signal.kurtosis, 0.0) / kurtosis_unit,
        10 * std::log10(power * std::max(signal.kurtosis + 2, 1.0) + 1e-60) / level_unit;
}

bool source_memory::is_young() const { return d_samples < young_samples; }

void source_memory::add(const source_features& latest)
{
    d_samples = std::min(d_samples, remembered_samples) + latest.length;
    const double share = latest.length / std::max(d_samples, 1.0);
    const source_features::vector step = latest.values - d_mean;
    d_mean += share * step;
    d_variance = (1 - share) * (d_variance + share * step.square());
}

double source_memory::unlikeness(const source_features& other) const
{
    return (other.values - d_mean).square().sum();
}

double source_memory::evidence(const source_features& heard, const source_memory& rival) const
{
    source_features::vector variance = d_variance + rival.d_variance + least_shape_variance;
    variance.tail<2>() += least_fading_variance;
    return (((heard.values - rival.d_mean).square() - (heard.values - d_mean).square()) / variance)
        .sum();
}

} // namespace gr::sparsefusion
