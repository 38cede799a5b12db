#pragma once

#include "separation/convolutive/filters.h"

namespace gr::sparsefusion::convolutive {

/// The signals y + y* e^(jθ(t)), one for each of the two strongest lines in the spectrum of
/// `guide`², which is y or another copy of its source.
///
/// BPSK, ASK and AM are real signals on a carrier, so either sideband tells all. A filter that
/// keeps mostly one gives BPSK the constant envelope of MSK, and the contrast prefers that. Such an
/// output is not circular, and its conjugate, moved by the right line, is the sideband that it lost
/// (Gardner 1993).
std::vector<column<sample>> with_mirror_images(const column<sample>& signal,
                                               const column<sample>& guide);

} // namespace gr::sparsefusion::convolutive
