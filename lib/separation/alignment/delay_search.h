#pragma once

#include "separation/alignment/cross_spectra.h"

// A coarse search over all delays, to half a sample. Each channel in turn moves to where the
// others predict it best. The result is only a proposal: see delay_fit for why.
namespace gr::sparsefusion {

/// Places the channels one after another, then moves each twice more.
column<double> search_from_scratch(const cross_spectra& spectra);

/// Moves each channel once, which brings back a stray one when the rest are in step.
column<double> search_for_strays(const cross_spectra& spectra);

} // namespace gr::sparsefusion
