#pragma once

#include "separation/convolutive/filters.h"

namespace gr::sparsefusion::convolutive {

struct known_source {
    /// From its output to each channel.
    multichannel_filter paths;
    /// Its output's power, in any number of bins evenly around the circle from frequency 0 on.
    column<double> spectrum;
    /// The share of that output which may be other signals.
    double error;
};

/// The power of `channels`, summed over them, that does not come by the paths of these sources:
/// the mean over f of trace P(f) S(f), where S is Welch's estimate of the spectral matrix and P
/// projects off the paths' responses. Paths count only where the output stands above its error,
/// since elsewhere they were fitted to whatever leaked into it.
double stray_power(const matrix_view<sample>& channels, const std::vector<known_source>& sources);

} // namespace gr::sparsefusion::convolutive
