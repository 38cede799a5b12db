#pragma once

#include "separation/convolutive/filters.h"

namespace gr::sparsefusion::convolutive {

/// The signals y + y* e^(jθ(t)), one for each of the two strongest lines in the spectrum of y times
/// the `guide`, which is another copy of its source. θ follows the line, from the phase that gives
/// the least kurtosis.
///
/// BPSK, ASK and AM are real signals on a carrier, and the contrast prefers two distortions of
/// them. A filter that keeps mostly one sideband gives BPSK the envelope of MSK, and one that adds
/// a delayed copy in quadrature gives it that of QPSK. The output's conjugate, moved by the right
/// line, restores that sideband or cancels that copy (Gardner 1993).
std::vector<column<sample>> with_mirror_images(const column<sample>& signal,
                                               const column<sample>& guide);

} // namespace gr::sparsefusion::convolutive
