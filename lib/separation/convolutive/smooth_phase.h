#pragma once

#include "separation/convolutive/descent.h"
#include "separation/convolutive/spatial_spectrum.h"

namespace gr::sparsefusion::convolutive {

/// Refines the equalizer of a signal with a constant envelope, if its phase is smooth too.
///
/// While FM sweeps steadily, a pair of echoes, one early and one late, ripples its phase and leaves
/// its envelope alone. So it has many equalizers with a constant envelope, and most of them
/// distort. This remodulates the output's own message, less the ripple above its band, and takes
/// the Wiener filter towards that, for as long as the output comes nearer to it. The band is
/// unknown, so several are tried, and the one with the least penalized error is taken. No
/// smoothing is among them, as FSK's sharp turns need. A ripple within the message's band adds no
/// error, but a filter makes it only by colouring the spectrum, so each error is weighted by the
/// square of that colouring.
///
/// Returns the penalized error, or nothing if the message is too wide to tell.
std::optional<double> smooth_phase(delay_stack& stack, const spatial_spectrum& spectrum,
                                   Index reach, equalizer& moving);

} // namespace gr::sparsefusion::convolutive
