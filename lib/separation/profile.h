#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <optional>

namespace gr::sparsefusion {

/// What tells one signal from a receiver's noise, whatever its level.
struct profile {
    static constexpr std::array<size_t, 4> lags{ 1, 2, 4, 8 };

    /// The correlation with itself at each lag. All zero is white.
    std::array<std::complex<double>, lags.size()> colour{};
    double kurtosis = 0;  ///< in excess of a Gaussian's
    bool gaussian = true; ///< and stationary
    size_t length = 0;

    /// About how many neighbouring samples count as one observation.
    double memory() const;

    /// Whether this could not be noise with the colour of `noise`.
    bool differs_from(const profile& noise) const;
};

/// Measures a centred signal of about unit power, for T = float and std::complex<float>.
template <class T>
profile profile_of(const T* samples, size_t length);

/// The receiver's noise, judged from the two weakest signals. Its filters colour it, but alike on
/// every channel: a colour is the noise's if it is mild or both share it. Else noise is white.
profile noise_profile(const profile& weakest, const std::optional<profile>& second_weakest = {});

} // namespace gr::sparsefusion
