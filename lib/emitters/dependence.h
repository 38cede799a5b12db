#pragma once

#include "emitters/track.h"

// Tests on the waveforms of two tracks, of whether one transmitter makes both.
namespace gr::sparsefusion::events {

/// Pearson's correlation of two powers about their local means, and its score by the
/// self-normalized sum of the batches' covariances, which is standard normal for independent
/// signals.
struct dependence {
    double correlation = 0;
    double score = 0;
    double batches = 0;

    dependence() = default;
    dependence(const row_array& a, const row_array& b, Eigen::Index batch);
};

/// How the weaker's power over time depends on the stronger's.
enum class keying {
    independent,
    unproven,   ///< there are too few values to tell
    touched,    ///< it is correlated, but less than a sideband's
    alike,      ///< as a sideband's
    together,   ///< as a harmonic's or an image's
    alternating ///< as the other tone's of FSK
};

/// If the weaker `is_skirt`, it is compared with the stronger's edge, which has the same clicks.
keying compare_powers(const block& now, const track& strong, const track& weak, bool is_skirt);

/// Two transmitters beat: with shares p and 1 − p of the power, their sum has a kurtosis of at
/// least 1 + 2 p (1 − p). The tones and sidebands of FSK and FM sum to a steady envelope instead.
bool sum_to_steady_envelope(const block& now, const track& strong, const track& weak);

} // namespace gr::sparsefusion::events
