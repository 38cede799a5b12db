#pragma once

#include "separation/alignment/cross_spectra.h"

// Searches for the delays at which the channels predict each other best, which are those with the
// least log det of their covariance. A result is only a proposal: see delay_fit for why.
namespace gr::sparsefusion {

/// Over all delays, to half a sample: places the channels one after another, then moves each
/// twice more.
column<double> search_from_scratch(const cross_spectra& spectra);

/// Moves each channel once, which brings back a stray one when the rest are in step.
column<double> search_for_strays(const cross_spectra& spectra);

/// Moves all channels together, by Gauss-Newton steps. A strong source's echo leaves delay_fit's
/// cost nearly flat until the delays are almost right, but this one falls all the way.
column<double> search_nearby(const cross_spectra& spectra);

} // namespace gr::sparsefusion
