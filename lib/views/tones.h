#pragma once

#include "views/prepared.h"

#include <optional>

namespace gr::sparsefusion::views {

/// A signal's frequency in windows of any length, and what that says of FSK.
///
/// Its kurtoses are Pearson's less the squared skewness: 1 for any two tones, however unevenly they
/// are used, 1.64 for four and 3 for a Gaussian.
class tone_meter
{
public:
    explicit tone_meter(const samples& values);

    /// In windows of this many samples, all along the signal.
    double kurtosis(double length) const;

    struct fsk {
        double rate;     ///< symbols per sample
        double kurtosis; ///< in the symbols' middles
    };

    /// Whether the signal is FSK at the rate of a line, or at one of which that is a harmonic.
    std::optional<fsk> fsk_near(double line_rate) const;

private:
    struct moments {
        double kurtosis;
        double variance;
    };

    std::complex<double> turn(double start, double length) const;
    moments moments_of(double start, double period, double length) const;
    double transition_depth(double rate) const;

    /// The sums of x(t + 1) x*(t) up to each sample. A window's phase is its mean frequency.
    std::vector<std::complex<double>> d_totals;
};

} // namespace gr::sparsefusion::views
