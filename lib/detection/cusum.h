#pragma once

#include "detection/span.h"

#include <cstddef>
#include <vector>

namespace gr::sparsefusion::events {

/// Page's cumulative-sum test (Page 1954) for stretches in which Gaussian noise has gained power.
///
/// A power z, as a ratio to the noise, adds its log-likelihood ratio to a sum that never falls
/// under 0:
///
///     observations · (z · snr / (1 + snr) − ln(1 + snr))
///
/// So stretches of every length and place are tried at once. In noise, the chance that one starts
/// at a given value is at most exp(−start_evidence), by Wald's inequality.
struct cusum_test {
    double snr = 1;            ///< the signal that it is tuned to. It finds stronger ones too
    double observations = 1;   ///< independent complex values in each power
    double start_evidence = 0; ///< nats that make a stretch a signal
    double gap_evidence = 0;   ///< nats in favour of noise that end it

    struct run {
        span place;
        double evidence = 0; ///< nats
    };

    std::vector<run> runs_in(const float* ratios, size_t count) const;
};

/// The value that lies `deviations` standard normal deviations into the distribution of the mean
/// of so many exponential variables, each of mean 1 (Wilson and Hilferty 1931).
double gamma_quantile(double observations, double deviations);

} // namespace gr::sparsefusion::events
