#pragma once

#include "separation/statistics.h"

#include <gnuradio/fft/fft.h>

namespace gr::sparsefusion {

/// Finds the small regions of time and frequency that one source has nearly to itself.
class region_finder
{
public:
    /// The covariances of the purest regions, each scaled by its purity and not by its power.
    /// They are spread over time and frequency, so that no one source supplies them all.
    template <class T>
    matrix_set<T> covariances(const matrix_view<T>& rows);

private:
    /// Fills d_spectra from a few frames that begin at `start`.
    template <class T>
    void transform(const matrix_view<T>& rows, Eigen::Index start, real_of<T> gain);

    std::unique_ptr<fft::fft_complex_fwd> d_fft;
    std::vector<float> d_taper;
    /// A row per channel. A bin's values in successive frames are adjacent, so a region is a run.
    matrix<std::complex<float>> d_spectra;
};

} // namespace gr::sparsefusion
