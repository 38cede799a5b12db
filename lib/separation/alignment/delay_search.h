#pragma once

#include "separation/alignment/cross_spectra.h"

namespace gr::sparsefusion {

/// A coarse search over all delays, to half a sample. Each channel in turn moves to where the
/// others predict it best. The result is only a proposal: see delay_fit for why.
class delay_search
{
public:
    /// Places the channels one after another, then moves each twice more.
    column<double> from_scratch(const cross_spectra& spectra) { return search(spectra, 0, 3); }

    /// Moves each channel once, which brings back a stray one when the rest are in step.
    column<double> for_strays(const cross_spectra& spectra) { return search(spectra, 1, 2); }

private:
    column<double> search(cross_spectra spectra, int first_pass, int end_pass);

    /// The delay at which `channel` is best predicted by the other ones below `end`.
    double best_delay(const cross_spectra& spectra, const matrix<gr_complexd>& total,
                      Eigen::Index channel, Eigen::Index end);

    gr::fft::fft_complex_fwd d_fft{ 2 * cross_spectrum_meter::segment_length };
};

} // namespace gr::sparsefusion
