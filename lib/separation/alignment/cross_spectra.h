#pragma once

#include "jd/matrix_list.h"

#include <gnuradio/fft/fft.h>
#include <gnuradio/sparsefusion/matrix.h>

namespace gr::sparsefusion {

/// The channels' covariance at each frequency, from the lowest. The band's edges are left out,
/// since no interpolator is true there.
using cross_spectra = matrix_list<std::complex<double>>;

/// Measures cross spectra by Welch's method.
class cross_spectrum_meter
{
public:
    /// Four times the longest delay, so that delayed channels still overlap within a segment.
    static constexpr int segment_length = 256;
    static constexpr int bins = segment_length / 8 * 7;

    /// `channels` are centred, and at least a segment long.
    cross_spectra measure(const matrix<std::complex<float>>& channels);

private:
    gr::fft::fft_complex_fwd d_fft{ segment_length };
};

/// The frequency of the middle of a band, in radians per sample.
double band_frequency(int band, int bands);

/// The cross spectra that the channels would have with `delays` removed, averaged into `bands`.
cross_spectra advanced_bands(const cross_spectra& spectra, const column<double>& delays, int bands);

} // namespace gr::sparsefusion
