#pragma once

#include "separation/tracking/close_carriers.h"
#include "separation/tracking/estimate.h"
#include "separation/tracking/motion_record.h"
#include "separation/tracking/offset_tracker.h"
#include "separation/tracking/source_follower.h"
#include "separation/tracking/steadiness.h"

namespace gr::sparsefusion {

/// What the latest solutions say of the scene as a whole.
struct scene_report {
    Eigen::Index memory = 0; ///< the samples behind each solution
    bool converged = true;
    /// Whether the sources' columns turned so far in the last window that they surely move.
    bool fading = false;
    /// Each is set once three windows in a row have shown it: the channels are not coherent, or
    /// they hear more sources than they can part.
    bool incoherent = false, overloaded = false;
};

/// Follows the sources from window to window, with a memory that it chooses from the data:
///
/// - While the scene is steady, solutions are averaged, and sought less and less often.
/// - While it changes, each window is solved on its own.
/// - While the channel moves within a window, a source_follower takes it block by block.
/// - Close carriers, and sources that must be known through their pauses, take several windows.
template <class T>
class scene_tracker
{
public:
    using Index = Eigen::Index;
    using W = wide<T>;

    /// With `sources` 0 they are counted, and there is a port per channel. A `predicting` tracker's
    /// estimates serve the window after, so they include sources that are pausing.
    scene_tracker(Index channels, Index sources, method condition, bool predicting = false);

    /// The estimates for the last window that changed them, in order; none before the first.
    const std::vector<segment_estimate<T>>& segments() const { return d_segments; }
    const scene_report& report() const { return d_report; }

    /// Whether a window with these moments continues the scene.
    bool is_steady(const moments<T>& measured) const { return d_steadiness.passes(measured); }

    /// Whether a source on the air has of late been seen to move.
    bool has_moving_source() const { return d_ports.has_moving_source(); }

    /// Whether the next window needs no solution if it does. `rest` then takes follow's place.
    bool is_resting() const { return d_rest_left > 0; }
    void rest() { d_rest_left = std::max(d_rest_left - 1, 0); }

    /// Takes the next window, with is_steady's answer. Only its first `fresh` samples are new.
    /// Returns whether the estimates changed.
    bool follow(const matrix_view<T>& window, const moments<T>& measured, bool steady, Index fresh);

    /// Lets no earlier window shape the next estimate. Sources can still get their ports back.
    void start_afresh();

    /// The channels' delays have changed, which turns each column by its source's frequency.
    void note_realignment() { d_realigned = true; }

    /// Puts known sources on their ports.
    void start_from(const separation_estimate<T>& given);

private:
    struct solution {
        components<W> found;
        column<W> mean;
        Index length;
        bool keeps_carrier; ///< whether it is about the receiver's offsets, and not the mean
    };

    solution solve(const matrix_view<T>& rows, const moments<T>& measured,
                   scene_knowledge known = {});
    solution solve_window(const matrix_view<T>& window, const moments<T>& measured, Index fresh);
    void follow_still(const solution& solved, const moments<T>& measured, bool steady);
    motion_record follow_moving(const matrix_view<T>& window, const moments<T>& measured);
    segment_estimate<T>& reused_segment(size_t number, Index begin, Index end);
    void note_faults(const components<W>& found, bool moves);

    estimator<T> d_estimator;
    Index d_least_sources;
    bool d_predicting;
    port_tracker<W> d_ports;
    offset_tracker<W> d_offsets;
    steadiness_test<T> d_steadiness;
    std::optional<source_follower> d_follower; ///< while the channel moves
    close_carrier_solver d_carriers;
    sample_history<T> d_history;
    std::vector<segment_estimate<T>> d_segments;
    scene_report d_report;

    int d_solutions_averaged = 0;
    double d_persistence = 0; ///< of the solutions' steps, smoothed
    int d_rest = 0;           ///< steady windows to skip between solutions
    int d_rest_left = 0;
    int d_incoherent_run = 0, d_overloaded_run = 0;
    bool d_ports_full = false;
    bool d_realigned = false; ///< since the ports last took their columns
};

} // namespace gr::sparsefusion
