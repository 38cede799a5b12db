#pragma once

#include "detection/lobes.h"
#include "detection/tuner.h"

#include <functional>

namespace gr::sparsefusion::events {

/// The receiver's noise, as a curve over frequency. It needs no quiet time at the start.
///
/// Each block gives a level per subband that narrow and brief signals do not raise. A hump in those
/// levels is the receiver's own only if it is Gaussian, is symmetric about 0 Hz, and either fills
/// 60% of the band or lies at both edges. The floor follows a change of gain at once, and any other
/// rise only over seconds, so that a long wide burst is not taken for noise.
class noise_floor
{
public:
    /// `plane` has the whole band's powers in `frames`. Returns whether there is a floor yet.
    bool update(const spectrogram& past, const span& frames, const power_plane& plane);

    /// The power in each bin.
    const row_array& curve() const { return d_curve; }

private:
    row_array d_levels; ///< per subband
    row_array d_curve;
    double d_best_share = 0; ///< the most of a block that was not idle
};

/// What a receiver's noise can be, under the levels of a band's subbands. `is_noise(subbands)` says
/// whether a hump at the edges, given as a run that may pass the last subband, looks like noise.
row_array receivers_share(const row_array& levels,
                          const std::function<bool(const span&)>& is_noise);

/// Subbands' levels as a curve over `bins`. Each takes the highest level beside it, which errs high
/// on a steep slope.
row_array floor_curve(const row_array& levels, Eigen::Index bins);

} // namespace gr::sparsefusion::events
