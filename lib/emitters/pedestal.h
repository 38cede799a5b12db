#pragma once

#include "emitters/listener.h"

namespace gr::sparsefusion::events {

/// Steady noise from one direction that fills the whole band, as a jammer's or a repeater's does,
/// is to its beam what the receiver's noise is to an antenna. This adds it to the view's floor, and
/// returns it as a fragment of its own, so that it is still reported and nulled.
std::optional<fragment> take_pedestal(const block& now, beam_view& view);

} // namespace gr::sparsefusion::events
