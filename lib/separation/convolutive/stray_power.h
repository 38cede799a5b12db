#pragma once

#include "separation/convolutive/filters.h"

namespace gr::sparsefusion::convolutive {

struct known_source {
    /// From its output to each channel.
    multichannel_filter paths;
    /// Its output's power, in any number of bins evenly around the circle from frequency 0 on.
    column<double> spectrum;
};

/// The power of `channels`, summed over them, that does not come by the paths of these sources:
/// the mean over f of trace P(f) S(f), where S is Welch's estimate of the spectral matrix and P
/// projects off the paths' responses. `error` is the share of each output that may be other
/// signals. Paths count only where the output stands above it, since elsewhere they were fitted to
/// whatever leaked in.
double stray_power(const matrix_view<sample>& channels, const std::vector<known_source>& sources,
                   double error);

} // namespace gr::sparsefusion::convolutive
