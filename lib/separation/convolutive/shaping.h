#pragma once

#include "separation/convolutive/delay_stack.h"

// The filter that follows an equalizer, and gives its source the least distortion. Spectra here
// have their bins evenly around the circle, from frequency 0 on.
namespace gr::sparsefusion::convolutive {

/// The filter with these gains and this delay, under a Tukey window.
multichannel_filter shaping_filter(const column<wide_sample>& gains, Index delay, Index reach);

/// An equalizer's output has errors of its own, which may exceed a faint echo. So its `gains` S are
/// shrunk towards G, which would give the source as the best beam of one tap hears it:
///
///     G + α (S − G),  α = min(1, ε / ‖S − G‖²)        (James and Stein 1961)
///
/// ε is the distortion to be expected in that beam. Echoes come from any direction, so it is their
/// mean power on the axes across the beam. `responses` lead from the output, whose spectrum is
/// `powers`, to the `white` rows, and their strongest path has the `delay`.
column<wide_sample> shrunk_to_beam(const column<double>& gains, const column<double>& powers,
                                   const multichannel_filter& responses, Index delay,
                                   const whitened_rows& white);

} // namespace gr::sparsefusion::convolutive
