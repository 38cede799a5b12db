#pragma once

#include "separation/convolutive/descent.h"

namespace gr::sparsefusion::convolutive {

/// Refines the equalizer of a signal with a constant envelope, if its phase is smooth too.
///
/// While FM sweeps steadily, a pair of echoes, one early and one late, ripples its phase and leaves
/// its envelope alone. So it has many equalizers with a constant envelope, and most of them
/// distort. This remodulates the output's own message, less the ripple above its band, and takes
/// the Wiener filter towards that, for as long as the output comes nearer to it. The band is
/// unknown, so several are tried, and the one with the least penalized error is taken.
///
/// Returns that error, or nothing if the message is too wide to tell.
std::optional<double> smooth_phase(delay_stack& stack, Index reach, equalizer& moving);

} // namespace gr::sparsefusion::convolutive
