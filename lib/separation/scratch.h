#pragma once

#include "support/scalars.h"

#include <gnuradio/sparsefusion/matrix.h>

#include <memory>

namespace gr::sparsefusion {

/// Advice for fresh memory that will all be written. Faulting it in 4 KiB at a time costs more
/// than most passes over it.
void prefer_huge_pages(void* memory, size_t bytes);

/// Reusable memory for rows of samples. It grows to the largest request and stays.
template <class T>
class scratch_rows
{
public:
    using map = Eigen::Map<matrix<T>, 0, Eigen::OuterStride<>>;

    /// Valid until the next call. The values are unset.
    map operator()(Eigen::Index rows, Eigen::Index columns)
    {
        // Rows start on cache lines, an odd number apart, so that they share no cache set.
        constexpr Eigen::Index per_line = line_length<T>;
        const Eigen::Index stride = ((columns + per_line - 1) / per_line | 1) * per_line;
        if (d_memory.size() < rows * stride + per_line) {
            d_memory.resize(rows * stride + per_line);
            prefer_huge_pages(d_memory.data(), d_memory.size() * sizeof(T));
        }
        void* first = d_memory.data();
        size_t room = d_memory.size() * sizeof(T);
        std::align(line_bytes, rows * stride * sizeof(T), first, room);
        return map(static_cast<T*>(first), rows, columns, Eigen::OuterStride<>(stride));
    }

private:
    column<T> d_memory;
};

} // namespace gr::sparsefusion
