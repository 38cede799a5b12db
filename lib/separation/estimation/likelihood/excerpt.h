#pragma once

#include "separation/rows.h"
#include "separation/scratch.h"

namespace gr::sparsefusion::likelihood {

/// Some of a recording's samples, as stretches from all over it.
template <class T>
class excerpt
{
public:
    using Index = Eigen::Index;
    static constexpr Index stretch = 1024;

    /// About `wanted` samples, or all of them if that is not many more. `rows` must outlive this.
    excerpt(const matrix_view<T>& rows, Index wanted)
        : d_rows(&rows),
          d_samples(rows.cols() < 2 * wanted ? rows.cols() : wanted / stretch * stretch)
    {
    }

    const matrix_view<T>& rows() const { return *d_rows; }
    Index samples() const { return d_samples; }
    bool is_whole() const { return d_samples == d_rows->cols(); }

    /// Calls `visit(first, count)` on the places in rows() of `length` samples from `start`, which
    /// is a multiple of `stretch`. At least `stretch` more samples follow each, unless is_whole().
    template <class Visit>
    void locate(Index start, Index length, const Visit& visit) const
    {
        if (is_whole())
            return visit(start, length);
        const Index step = d_rows->cols() / (d_samples / stretch) / 16 * 16;
        for (Index t = start; t < start + length; t += stretch)
            visit(t / stretch * step, std::min(stretch, start + length - t));
    }

    /// The stretches end to end. They are copied into `memory` unless is_whole().
    matrix_view<T> joined(scratch_rows<T>& memory) const
    {
        if (is_whole())
            return *d_rows;
        auto copy = memory(d_rows->rows(), d_samples);
        Index filled = 0;
        locate(0, d_samples, [&](Index first, Index count) {
            copy.middleCols(filled, count) = d_rows->middleCols(first, count);
            filled += count;
        });
        return copy;
    }

private:
    const matrix_view<T>* d_rows;
    Index d_samples;
};

} // namespace gr::sparsefusion::likelihood
