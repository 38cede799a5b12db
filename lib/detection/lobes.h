#pragma once

#include "detection/arrays.h"
#include "detection/span.h"
#include "support/team.h"

#include <vector>

namespace gr::sparsefusion::events {

/// The powers in a block of frames and some adjacent bins.
struct power_plane {
    span bins;
    plane_array cells; ///< a row per frame
    row_array mean;    ///< over the frames

    power_plane(const span& bins, plane_array cells);
};

/// The bands in which a plane holds more than `background`: each one a run of bins that are above
/// it at some resolution in time, cut at the spectrum's deep valleys. `channels` were averaged in
/// each cell. If the plane `is_circle`, a band may run on past its last bin.
std::vector<span> find_lobes(const power_plane& plane, const row_array& background, int channels,
                             bool is_circle, const team& threads = {});

/// Appends the parts of a run of bins, cut at each valley that lies 8 dB under a peak on either
/// side. `excess` is over the background, and the peaks must clear that depth by `least`.
void cut_at_valleys(const span& run, const row_array& excess, float least,
                    std::vector<span>& lobes);

} // namespace gr::sparsefusion::events
