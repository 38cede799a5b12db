#pragma once

#include <gnuradio/sparsefusion/api.h>
#include <gnuradio/sparsefusion/separation.h>

#include <algorithm>
#include <vector>

// Electrodes drift, each in its own way. Every drift is one more source, and takes the place of one
// that matters. One filter on all channels leaves their mixing matrix as it was, so that matrix is
// best fitted above the drift, and then serves the raw recording too (Winkler and others 2015).
namespace gr::sparsefusion {

/// T is float or double.
template <class T>
struct drift_split {
    /// The channels above the cutoff.
    matrix<T> fast;
    /// The number of dimensions that the channels span.
    Eigen::Index rank = 0;
    /// In how many of them the slow part is strong enough to steer a fit.
    Eigen::Index slow_dimensions = 0;
    /// Whether the fast part holds a source that several channels hear, not just their own noise.
    bool fast_part_is_mixed = false;

    /// Whether a fit to the raw channels would spend sources on drift. On electrodes, whatever is
    /// slow is drift. Other sensors may hear a few slow sources, which the filter would hide. There
    /// it is drift only if it fills many dimensions, and most, and so crowds out faster sources.
    bool drift_spoils_a_fit(bool are_electrodes) const
    {
        constexpr Eigen::Index most_slow_sources = 4;
        if (are_electrodes)
            return slow_dimensions > 0;
        return slow_dimensions > std::max(most_slow_sources, rank / 2) && fast_part_is_mixed;
    }
};

/// Runs a second-order Butterworth high-pass forwards and backwards, for a gain of
/// 1 / (1 + (cutoff / f)⁴) and no delay. `cutoff` is in cycles per sample. The channels are
/// stretches of the given `lengths`, one after another, and each is filtered on its own.
template <class T>
SPARSEFUSION_API drift_split<T> split_drift(const recording_view<T>& channels,
                                            const std::vector<Eigen::Index>& lengths,
                                            double cutoff);

} // namespace gr::sparsefusion
