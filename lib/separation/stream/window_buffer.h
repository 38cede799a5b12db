#pragma once

#include "separation/scratch.h"

#include <algorithm>
#include <utility>

namespace gr::sparsefusion {

/// Gathers a stream into windows, with a margin of samples on either side. One window's memory
/// serves them all, and so stays in cache.
template <class T>
class window_buffer
{
public:
    using Index = Eigen::Index;
    using map = typename scratch_rows<T>::map;

    window_buffer(Index channels, Index window, Index margin)
        : d_channels(channels), d_window(window), d_margin(margin), d_ahead(margin)
    {
        with_margins().setZero();
    }

    /// The window with both margins. A short window is followed by what the last one left.
    map with_margins() { return d_memory(d_channels, d_window + 2 * d_margin); }
    map samples()
    {
        map all = with_margins();
        return { &all(0, d_margin), d_channels, d_window, Eigen::OuterStride<>(all.outerStride()) };
    }

    Index window() const { return d_window; }
    Index margin() const { return d_margin; }

    /// Makes the margins at least so long, and keeps what they hold.
    void widen(Index margin)
    {
        if (margin <= d_margin)
            return;
        const matrix<T> kept = with_margins();
        const Index added = margin - std::exchange(d_margin, margin);
        with_margins().setZero().middleCols(added, kept.cols()) = kept;
    }

    /// A window is complete once so many more samples have come, at most the margin.
    void look_ahead(Index samples) { d_ahead = samples; }

    /// Copies in as many of `length` samples as there is room for, and returns how many.
    Index write(const T* const* channels, Index length)
    {
        length = d_ending ? 0 : std::clamp<Index>(d_window + d_ahead - d_filled, 0, length);
        map rows = samples();
        for (Index i = 0; i < d_channels; ++i)
            std::copy_n(channels[i], length, rows.row(i).data() + d_filled);
        d_filled += length;
        return length;
    }

    /// Lets samples go by while it is empty. It keeps only what the next window's margin needs.
    void skip(const T* const* channels, Index length)
    {
        const Index kept = std::min(length, d_margin);
        map rows = with_margins();
        for (Index i = 0; i < d_channels && kept > 0; ++i) {
            T* const row = rows.row(i).data();
            std::copy_n(channels[i] + length - kept, kept,
                        std::copy(row + kept, row + d_margin, row));
        }
        d_before = std::min(d_before + length, d_margin);
    }

    /// Ends the stream here: what has been written makes the last windows, and then a new
    /// stream may follow.
    void end()
    {
        d_ending = d_filled > 0;
        d_before = d_ending ? d_before : 0;
        d_starting |= !d_ending;
    }

    bool empty() const { return d_filled == 0; }
    bool is_complete() const { return d_filled >= d_window + d_ahead || d_ending; }
    bool starts_a_stream() const { return d_starting; }

    /// The window's samples so far, and how many of the stream's lie in each margin.
    Index length() const { return std::min(d_filled, d_window); }
    Index samples_before() const { return d_before; }
    Index samples_after() const { return d_filled - length(); }

    /// Moves on from a complete window to the next.
    void advance()
    {
        const Index done = length();
        map rows = with_margins();
        for (Index i = 0; i < d_channels && done == d_window; ++i)
            std::copy_n(rows.row(i).data() + done, d_margin + d_filled - done, rows.row(i).data());
        d_filled -= done;
        d_before = std::min(d_before + done, d_margin);
        d_starting = false;
        if (d_ending)
            end();
    }

private:
    Index d_channels, d_window, d_margin, d_ahead;
    scratch_rows<T> d_memory;
    Index d_filled = 0; ///< samples of the window and its right margin
    Index d_before = 0;
    bool d_starting = true;
    bool d_ending = false;
};

} // namespace gr::sparsefusion
