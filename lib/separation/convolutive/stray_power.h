#pragma once

#include "separation/convolutive/filters.h"

namespace gr::sparsefusion::convolutive {

/// A source's band ends where its spectrum has fallen so far (−10 dB).
constexpr double band_edge = 0.1;

struct known_source {
    /// From its output to each channel.
    multichannel_filter paths;
    /// Its output's power, in any number of bins evenly around the circle from frequency 0 on.
    column<double> spectrum;
};

/// The power of `channels`, summed over them, that does not come by the paths of these sources:
/// the mean over f of trace P(f) S(f), where S is Welch's estimate of the spectral matrix and P
/// projects off the paths' responses. Paths count only within their source's band, since beyond
/// it they were fitted to whatever leaked into its output.
double stray_power(const matrix_view<sample>& channels, const std::vector<known_source>& sources);

} // namespace gr::sparsefusion::convolutive
