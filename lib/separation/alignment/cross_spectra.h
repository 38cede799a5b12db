#pragma once

#include <gnuradio/sparsefusion/matrix.h>

#include <vector>

namespace gr::sparsefusion {

/// The channels' covariance at each frequency, from the lowest. The band's edges are left out,
/// since no interpolator is true there.
using cross_spectra = std::vector<matrix<std::complex<double>>>;

/// Four times the longest delay, so that delayed channels still overlap within a segment.
constexpr int segment_length = 256;
constexpr int cross_spectrum_bins = segment_length / 8 * 7;

/// By Welch's (1967) method. `channels` are centred, and at least a segment long.
cross_spectra measure_cross_spectra(const matrix<std::complex<float>>& channels);

/// The frequency of the middle of a band, in radians per sample.
double band_frequency(int band, int bands);

/// The cross spectra that the channels would have with `delays` removed, averaged into `bands`.
cross_spectra advanced_bands(const cross_spectra& spectra, const column<double>& delays, int bands);

} // namespace gr::sparsefusion
