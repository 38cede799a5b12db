#pragma once

#include "views/prepared.h"

#include <array>
#include <optional>

namespace gr::sparsefusion::views {

/// Kurtoses. FM has 1, or a little more behind a filter; shaped PSK has 1.15 or more, QAM up to 1.6
/// and OFDM 2.
constexpr double most_for_fm = 1.08, least_for_ofdm = 1.65;

/// The periodicity by which a signal showed its symbol rate.
enum class clock_type { none, keying, symbols, chirp, prefix };

/// What a transmission's modulation shows, whatever its length, message and noise.
struct modulation {
    clock_type clock = clock_type::none;
    std::optional<double> symbol_rate; ///< baud

    /// Of the longest pulse, if that is long enough to be modulated within.
    struct interior {
        double width;    ///< Hz, of a flat spectrum with the same RMS width
        double kurtosis; ///< of the envelope
        double carrier;  ///< the share of the power that one line holds
        /// The kurtosis of the frequency, as tone_meter has it; of FSK, in the symbols' middles.
        double tones;
        double noise; ///< its share of the power
    };
    std::optional<interior> inside;

    /// Of the symbols s of PSK or QAM at unit power: |E s²|², |E s⁴|² and E|s|⁴ (Swami and Sadler
    /// 2000). BPSK has (1, 1, 1), QPSK (0, 1, 1), 8-PSK (0, 0, 1) and 16-QAM (0, 0.46, 1.32).
    std::optional<std::array<double, 3>> constellation;

    size_t pulses = 0;
    double longest = 0;  ///< the independent values in that pulse, if it has an interior
    double passband = 0; ///< Hz
    double duration = 0; ///< seconds, of what was looked at
};

modulation measure_modulation(const prepared& signal);

} // namespace gr::sparsefusion::views
