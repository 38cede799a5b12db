#include "separation/estimation/signature.h"

#include "kernels/inner_products.h"

#include <volk/volk.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::sparsefusion {
namespace {

void square_magnitudes(float* out, const float* in, size_t length)
{
    volk_32f_x2_multiply_32f(out, in, in, length);
}

void square_magnitudes(float* out, const std::complex<float>* in, size_t length)
{
    volk_32fc_magnitude_squared_32f(out, in, length);
}

constexpr size_t envelope_blocks = 8;

/// A statistic is significant beyond `fixed`, which covers the small faults of real receivers, plus
/// `chance` times its scale under noise, which chance exceeds about once in a million stretches.
struct threshold {
    double fixed, chance;
    bool is_exceeded(double value, double scale) const { return value > fixed + chance * scale; }
};
constexpr threshold spectrum_threshold{ 0.01, 40 };   // χ² with 8 degrees of freedom
constexpr threshold kurtosis_threshold{ 0.03, 5 };    // standard errors
constexpr threshold unevenness_threshold{ 0.02, 50 }; // χ² with 7

/// The spectral distance from white that a receiver's own filters can cause.
constexpr double mild_filter = 0.25;

/// The inner products of `early` with `late` at lag 0, and then at each of a signature's.
template <class T>
auto lag_products(const T* early, const T* late, size_t length)
{
    std::array<const T*, signature::lags.size() + 1> shifted{ late };
    for (size_t k = 0; k < signature::lags.size(); ++k)
        shifted[k + 1] = late + signature::lags[k];
    std::array<wide<T>, shifted.size()> sums;
    kernels::inner_products(&early, 1, shifted.data(), shifted.size(), length, sums.data());
    return sums;
}

struct envelope_sums {
    double fourth_powers = 0;
    std::array<double, envelope_blocks> energies{};
};

template <class T>
envelope_sums sum_envelope(const T* samples, size_t block_length)
{
    alignas(64) std::array<float, 2048> squares;
    envelope_sums sums;
    for (size_t block = 0; block < envelope_blocks; ++block, samples += block_length)
        for (size_t begin = 0; begin < block_length; begin += squares.size()) {
            const size_t run = std::min(squares.size(), block_length - begin);
            const float* row = squares.data();
            double fourth_powers = 0, energy = 0;
            square_magnitudes(squares.data(), samples + begin, run);
            kernels::gram(&row, 1, run, &fourth_powers, &energy);
            sums.fourth_powers += fourth_powers;
            sums.energies[block] += energy;
        }
    return sums;
}

} // namespace

double signature::distance_to(const signature& other) const
{
    double sum = 0;
    for (size_t k = 0; k < lags.size(); ++k)
        sum += std::norm(autocorrelation[k] - other.autocorrelation[k]);
    return sum;
}

double signature::correlation_time() const
{
    // The sum of |correlation|² over all lags of both signs (Bartlett 1946). The measured ones lie
    // an octave apart, so each stands for about 1 + neighbours · lag of them.
    constexpr double neighbours = 1.25;
    double sum = 1;
    for (size_t k = 0; k < lags.size(); ++k)
        sum += (1 + neighbours * lags[k]) * std::norm(autocorrelation[k]);
    return sum;
}

bool signature::differs_from(const signature& noise) const
{
    return !gaussian ||
           spectrum_threshold.is_exceeded(distance_to(noise), noise.correlation_time() / length);
}

template <class T>
signature signature_of(const T* samples, size_t length)
{
    signature result;
    result.length = length;
    if (length <= 2 * signature::lags.back())
        return result;

    length -= signature::lags.back();
    const auto sums = lag_products(samples, samples, length);
    const double energy = std::real(sums[0]) + 1e-30;
    for (size_t k = 0; k < signature::lags.size(); ++k)
        result.autocorrelation[k] = sums[k + 1] / std::max(energy, std::abs(sums[k + 1]));

    // A burst of a steady envelope can have a Gaussian's kurtosis, but not its even power.
    const size_t block_length = length / envelope_blocks;
    const auto [fourth_powers, energies] = sum_envelope(samples, block_length);
    const double mean = std::accumulate(energies.begin(), energies.end(), 1e-30) / envelope_blocks;
    double unevenness = 0;
    for (const double each : energies)
        unevenness += std::norm(each / mean - 1) / envelope_blocks;
    // A Gaussian's kurtosis, and per observation the variances of that and of its power.
    constexpr double kurtosis = is_complex<T> ? 2 : 3, kurtosis_variance = is_complex<T> ? 4 : 24;
    constexpr double power_variance = kurtosis - 1;
    result.kurtosis = fourth_powers * block_length / (envelope_blocks * mean * mean) - kurtosis;

    const double per_observation = result.correlation_time() / length;
    const double kurtosis_error = std::sqrt(kurtosis_variance * per_observation);
    result.gaussian =
        !kurtosis_threshold.is_exceeded(std::abs(result.kurtosis), kurtosis_error) &&
        !unevenness_threshold.is_exceeded(unevenness, power_variance * per_observation);
    return result;
}

template <class T>
bool are_independent_noise(const T* first, const T* second, const signature& noise)
{
    if (noise.length <= 2 * signature::lags.back())
        return true;
    const size_t length = noise.length - signature::lags.back();
    double squares = 0;
    for (const auto& [early, late] : { std::pair(first, second), std::pair(second, first) })
        for (const std::complex<double> sum : lag_products(early, late, length))
            squares += std::norm(sum / double(length));
    return !spectrum_threshold.is_exceeded(squares, noise.correlation_time() / length);
}

signature noise_signature(const signature& weakest, const std::optional<signature>& second_weakest)
{
    const signature white;
    const bool mild = weakest.distance_to(white) < mild_filter;
    const bool shared = second_weakest && !second_weakest->differs_from(weakest);
    return weakest.gaussian && (mild || shared) ? weakest : white;
}

template bool are_independent_noise(const float*, const float*, const signature&);
template bool are_independent_noise(const std::complex<float>*, const std::complex<float>*,
                                    const signature&);
template signature signature_of(const float*, size_t);
template signature signature_of(const std::complex<float>*, size_t);

} // namespace gr::sparsefusion
