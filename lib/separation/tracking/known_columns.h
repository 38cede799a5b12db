#pragma once

#include "separation/tracking/port_state.h"

namespace gr::sparsefusion {

/// Gaussian sources of one spectrum part only in a window in which one pauses or sends a preamble.
/// On a still channel, what that window showed holds for the next.
///
/// If the columns of as many `ports` lie in the span of the unresolved components, and are still
/// uncorrelated there, this turns the components onto them by the nearest rotation (Schönemann
/// 1966), and marks them as resolved.
void resolve_by_known_columns(const std::vector<port_state<std::complex<double>>>& ports,
                              components<std::complex<double>>& found);

} // namespace gr::sparsefusion
