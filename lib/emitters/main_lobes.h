#pragma once

#include "emitters/track.h"

namespace gr::sparsefusion::events {

/// Where a track's power lies, leaving out what another receiver would hear otherwise: skirts that
/// are under the noise, and minor lobes at either end, such as the harmonics of clipping.
occupancy main_lobes(const block& now, const track& ended);

} // namespace gr::sparsefusion::events
