#pragma once

#include "separation/scratch.h"

#include <algorithm>
#include <utility>

namespace gr::sparsefusion {

/// Gathers a stream into windows, with a margin of samples on either side.
///
/// A window is held while it is read out, and the next one fills the room behind the reader. So
/// a single window's memory serves, and stays in cache.
template <class T>
class window_buffer
{
public:
    using Index = Eigen::Index;

    /// `window` is at least twice `margin`.
    window_buffer(Index channels, Index window, Index margin)
        : d_window(window), d_margin(margin), d_samples(d_memory(channels, window + 2 * margin))
    {
        d_samples.setZero();
    }

    /// The window with both margins. A short window is followed by what the last one left.
    auto& with_margins() { return d_samples; }
    typename scratch_rows<T>::map samples()
    {
        return { &d_samples(0, d_margin), d_samples.rows(), d_window,
                 Eigen::OuterStride<>(d_samples.outerStride()) };
    }

    /// Copies in as many of `length` samples as there is room for, and returns how many.
    Index write(const T* const* channels, Index length)
    {
        length = std::min(length, room());
        for (Index i = 0; i < d_samples.rows(); ++i)
            std::copy_n(channels[i], length, &d_samples(i, d_margin + d_filled));
        d_filled += length;
        return length;
    }

    /// Ends the stream here: what has been written makes the last windows, and then a new
    /// stream may follow.
    void end() { (d_filled > 0 ? d_ending : d_starting) = true; }

    bool empty() const { return d_filled == 0 && d_held == 0; }
    bool has_window() const { return d_held == 0 && (d_filled == d_window + d_margin || d_ending); }

    struct extent {
        Index length;
        Index samples_after; ///< in the right margin, which is short at the end of a stream
        bool first;          ///< of a stream, so that the left margin means nothing
    };

    /// Holds the window that has_window announced, until it has been read.
    extent hold()
    {
        d_held = std::min(d_filled, d_window);
        d_filled -= d_held;
        d_read = 0;
        const bool last = d_ending && d_filled == 0;
        d_ending = d_ending && !last;
        return { d_held, d_filled, std::exchange(d_starting, last) };
    }

    Index read_position() const { return d_read; }
    Index unread() const { return d_held > 0 ? d_held - d_read : 0; }

    void mark_read(Index length)
    {
        // Once the reader has left them, the first columns take the two margins' worth that the
        // next window starts with.
        if (d_held == d_window && d_read < d_margin && d_read + length >= d_margin)
            d_samples.leftCols(2 * d_margin) = d_samples.rightCols(2 * d_margin);
        d_read += length;
        if (d_read == d_held)
            d_held = 0;
    }

private:
    Index room() const
    {
        if (d_ending)
            return 0;
        if (d_held == 0)
            return d_window + d_margin - d_filled;
        return d_read < d_margin ? 0 : d_read - d_filled;
    }

    Index d_window, d_margin;
    scratch_rows<T> d_memory;
    typename scratch_rows<T>::map d_samples;
    Index d_filled = 0; ///< samples of the next window and its right margin
    Index d_held = 0;   ///< the length of the window being read, or 0
    Index d_read = 0;
    bool d_starting = true;
    bool d_ending = false;
};

} // namespace gr::sparsefusion
