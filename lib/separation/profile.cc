#include "separation/profile.h"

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

double colour_distance(const profile& a, const profile& b)
{
    double sum = 0;
    for (size_t k = 0; k < a.colour.size(); ++k)
        sum += std::norm(a.colour[k] - b.colour[k]);
    return sum;
}

} // namespace

double profile::memory() const
{
    // The sum of |correlation|² over all lags, each measured lag standing for its neighbours.
    double sum = 1;
    for (size_t k = 0; k < lags.size(); ++k)
        sum += (1 + 1.25 * lags[k]) * std::norm(colour[k]);
    return sum;
}

// Each threshold here is a fixed part, for the small faults of real receivers, and a part that
// chance exceeds about once in a million windows.
bool profile::differs_from(const profile& noise) const
{
    return !gaussian || colour_distance(*this, noise) > 0.01 + 40 * noise.memory() / length;
}

template <class T>
profile profile_of(const T* samples, size_t length)
{
    profile result;
    result.length = length;
    if (length <= 2 * profile::lags.back())
        return result;

    length -= profile::lags.back();
    std::array<const T*, profile::lags.size() + 1> shifted{ samples };
    for (size_t k = 0; k < profile::lags.size(); ++k)
        shifted[k + 1] = samples + profile::lags[k];
    std::array<wide<T>, shifted.size()> sums;
    kernels::inner_products(&samples, 1, shifted.data(), shifted.size(), length, sums.data());
    const double energy = std::real(sums[0]) + 1e-30;
    for (size_t k = 0; k < profile::lags.size(); ++k)
        result.colour[k] = sums[k + 1] / std::max(energy, std::abs(sums[k + 1]));

    // A burst of a steady envelope can have a Gaussian's kurtosis, but not its even power.
    const size_t block_length = length / envelope_blocks;
    const auto [fourth_powers, energies] = sum_envelope(samples, block_length);
    const double mean = std::accumulate(energies.begin(), energies.end(), 1e-30) / envelope_blocks;
    double unevenness = 0;
    for (const double each : energies)
        unevenness += std::norm(each / mean - 1) / envelope_blocks;
    result.kurtosis =
        fourth_powers * block_length / (envelope_blocks * mean * mean) - (is_complex<T> ? 2 : 3);

    const double per_observation = result.memory() / length;
    result.gaussian = std::abs(result.kurtosis) <
                          0.03 + 5 * std::sqrt((is_complex<T> ? 4 : 24) * per_observation) &&
                      unevenness < 0.02 + (is_complex<T> ? 50 : 100) * per_observation;
    return result;
}

profile noise_profile(const profile& weakest, const std::optional<profile>& second_weakest)
{
    const profile white;
    const bool mild = colour_distance(weakest, white) < 0.25;
    const bool shared = second_weakest && !second_weakest->differs_from(weakest);
    return weakest.gaussian && (mild || shared) ? weakest : white;
}

template profile profile_of(const float*, size_t);
template profile profile_of(const std::complex<float>*, size_t);

} // namespace gr::sparsefusion
