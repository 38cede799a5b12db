#pragma once

#include "separation/statistics/moments.h"
#include "separation/stream/window_buffer.h"

#include <vector>

namespace gr::sparsefusion {

/// A stream's windows made fit for separation: finite, in step and measured.
template <class T>
class aligned_windows : public window_buffer<T>
{
public:
    using Index = Eigen::Index;

    aligned_windows(Index channels, Index window, bool align);

    /// Repairs, aligns and measures the complete window. With `look_back`, the snapshots for a
    /// short last window include part of the one before.
    void measure(bool look_back);

    /// Takes the place of `measure` for a window that is known to be finite and in step.
    void accept() { d_measured = true; }

    /// Looks for better delays, unless it has often done so of late. If it returns true they have
    /// changed, the margins may be wider, and the window must be measured again.
    bool realign(bool fading);
    /// Whether the last look moved the delays, so that another may refine them.
    bool is_settling() const { return d_settling; }

    /// The samples by which each channel lags the first.
    const std::vector<double>& delays() const { return d_delays; }
    void set_delays(const std::vector<double>& delays);

    /// How many later samples it takes to remove the delays from one.
    Index reach_ahead() const;

    /// The samples to estimate from, where they begin in the window, and their moments.
    matrix_view<T> snapshots() { return in_step().middleCols(d_begin, d_end - d_begin); }
    Index first_snapshot() const { return d_begin; }
    const moments<T>& measured() const { return d_moments; }

    /// Samples to read out. Before the window is measured, bad ones are read as zeros.
    matrix_view<T> output(Index start, Index length);

    /// Moves on from a complete window to the next.
    void advance();

private:
    Index reach_back() const;
    typename window_buffer<T>::map in_step();
    void pad_ends();
    bool align_and_measure(bool look_back);

    Index d_begin = 0, d_end = 0;
    bool d_measured = false;
    moments<T> d_moments;
    bool d_aligns;
    std::vector<double> d_delays;
    std::vector<Index> d_lags; ///< the part of each delay that is beyond the fine search
    scratch_rows<T> d_aligned;
    double d_credit;
    bool d_settling = false;
};

} // namespace gr::sparsefusion
