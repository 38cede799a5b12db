#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <optional>

namespace gr::sparsefusion {

/// What tells one signal from a receiver's noise, whatever its level.
struct signature {
    static constexpr std::array<size_t, 4> lags{ 1, 2, 4, 8 };

    /// The correlation with itself at each lag. All zero is white.
    std::array<std::complex<double>, lags.size()> autocorrelation{};
    double kurtosis = 0;  ///< in excess of a Gaussian's
    bool gaussian = true; ///< and stationary
    size_t length = 0;

    /// In samples: about how many neighbouring samples count as one observation.
    double correlation_time() const;

    /// A constant envelope has −1, and at an SNR of 3 dB this much.
    static constexpr double steady_kurtosis = -0.45;
    bool has_steady_envelope() const { return kurtosis < steady_kurtosis; }

    /// The sum of squares by which the autocorrelations differ.
    double distance_to(const signature& other) const;

    /// Whether this could not be noise with the spectrum of `noise`.
    bool differs_from(const signature& noise) const;
};

/// Measures a centred signal of about unit power, for T = float and std::complex<float>.
template <class T>
signature signature_of(const T* samples, size_t length);

/// Whether every combination of two white rows has the spectrum of `noise`, as independent noise
/// of one colour does. Even mixtures of two sources have one spectrum too, but are correlated at
/// some lag.
template <class T>
bool are_independent_noise(const T* first, const T* second, const signature& noise);

/// The receiver's noise, judged from the two weakest signals. Its filters shape its spectrum, but
/// alike on every channel: a shape is the noise's if it is mild or both share it. Else noise is
/// white.
signature noise_signature(const signature& weakest,
                          const std::optional<signature>& second_weakest = {});

} // namespace gr::sparsefusion
