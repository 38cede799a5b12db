#pragma once

#include "separation/alignment/alignment.h"
#include "separation/statistics/moments.h"
#include "separation/stream/window_buffer.h"

namespace gr::sparsefusion {

/// A stream's windows made fit for separation: finite, in step and measured.
template <class T>
class aligned_windows : private window_buffer<T>
{
public:
    using Index = Eigen::Index;
    using buffer = window_buffer<T>;

    aligned_windows(Index channels, Index window, bool align);

    using buffer::empty, buffer::end, buffer::has_window, buffer::mark_read, buffer::unread,
        buffer::write;

    /// Holds the window that has_window announced, and returns whether it starts a stream. With
    /// `look_back`, the evidence for a short last window includes part of the one before.
    bool hold(bool look_back);

    /// Looks for better delays, unless it has often done so of late. Returns whether the held
    /// window changed.
    bool realign();
    /// Whether the last look moved the delays, so that another may refine them.
    bool is_settling() const { return d_settling; }
    void forget_delays();
    const std::vector<double>& delays() const { return d_delays; }

    /// The samples to estimate from, and their moments.
    matrix_view<T> evidence() { return in_step().middleCols(d_begin, d_end - d_begin); }
    const moments<T>& measured() const { return d_moments; }

    /// The next `length` samples to read out.
    matrix_view<T> output(Index length)
    {
        return in_step().middleCols(this->read_position(), length);
    }

private:
    typename scratch_rows<T>::map in_step();
    bool align_and_measure();

    typename buffer::extent d_held{};
    bool d_look_back = false;
    Index d_begin = 0, d_end = 0;
    moments<T> d_moments;
    bool d_aligns;
    std::vector<double> d_delays;
    scratch_rows<T> d_aligned;
    double d_credit;
    bool d_settling = false;
};

} // namespace gr::sparsefusion
