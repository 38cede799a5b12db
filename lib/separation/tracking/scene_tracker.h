#pragma once

#include "separation/estimation/estimator.h"
#include "separation/tracking/estimate.h"
#include "separation/tracking/steadiness.h"

namespace gr::sparsefusion {

/// Follows the sources from window to window. While the scene changes, each window is solved on
/// its own. While it is steady the solutions are averaged, and sought less and less often.
template <class T>
class scene_tracker
{
public:
    /// With `sources` 0 they are counted, and there is a port per channel.
    scene_tracker(Eigen::Index channels, Eigen::Index sources, method condition);

    const separation_estimate<T>& estimate() const { return d_estimate; }
    bool has_estimate() const { return d_has_estimate; }

    /// Whether the last three windows that held a signal showed channels that are not coherent.
    bool channels_are_incoherent() const { return d_incoherent_run >= 3; }

    /// Whether a window with these moments continues the scene.
    bool is_steady(const moments<T>& measured) const { return d_steadiness.passes(measured); }

    /// Takes the next window, with is_steady's answer. Returns whether the estimate changed.
    bool follow(const matrix_view<T>& window, const moments<T>& measured, bool steady);

    /// Lets no earlier window shape the next estimate. Sources can still get their ports back.
    void start_afresh() { d_steadiness.forget(); }

private:
    void follow_mean(const moments<T>& measured, const principal_axes<wide<T>>& axes);

    estimator<T> d_estimator;
    scene_knowledge d_known;
    port_tracker<wide<T>> d_ports;
    steadiness_test<T> d_steadiness;
    separation_estimate<T> d_estimate;
    bool d_has_estimate = false;
    column<wide<T>> d_mean;
    int d_means_averaged = 0;
    int d_solutions_averaged = 0;
    double d_persistence = 0; ///< of the solutions' steps, smoothed. Averaging would lag a drift
    int d_rest = 0;           ///< steady windows to skip between solutions
    int d_rest_left = 0;
    int d_incoherent_run = 0;
};

} // namespace gr::sparsefusion
